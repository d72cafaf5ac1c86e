"""Loads the compiled kernels. Only this file asks PyTorch's dispatcher about a tensor's state."""

from importlib.util import find_spec

import torch
from torch import Tensor
from torch.autograd import forward_ad

# Registrations last as long as this object.
LIBRARY = torch.library.Library("pivlet", "DEF")
LIBRARY.define("_launch(str kernel, Tensor[] inputs, Tensor(a!)[] outputs, float[] options) -> ()")
launch = torch.ops.pivlet._launch.default


def _load(*names: str) -> bool:
    """Loads the first of these libraries that was built."""
    for name in names:
        if found := find_spec(f"pivlet_torch.{name}"):
            torch.ops.load_library(found.origin)
            return True
    return False


_has_avx2 = torch.backends.cpu.get_cpu_capability() in ("AVX2", "AVX512")
if not (_load("_avx2", "_cpu") if _has_avx2 else _load("_cpu")):
    raise ImportError("pivlet_torch has not been built; install it with pip")
DEVICES = ("cpu", "meta", "cuda") if torch.version.cuda and _load("_cuda") else ("cpu", "meta")


def _all_keys_but(*names: str) -> int:
    keys = torch.DispatchKeySet(torch.DispatchKey.Undefined)
    for name in names:
        keys = keys.add(getattr(torch.DispatchKey, name))
    return ~int(keys.raw_repr())


_SPECIAL_TENSOR = _all_keys_but(
    "CPU", "CUDA", "ADInplaceOrView", "AutogradCPU", "AutogradCUDA", "AutocastCPU", "AutocastCUDA"
)
_SPECIAL_THREAD = _all_keys_but("BackendSelect", "ADInplaceOrView")


def is_plain(tensor: Tensor) -> bool:
    """Whether it is just numbers in memory, which nothing traces, maps or wraps."""
    return (
        type(tensor) is Tensor
        and not torch._C._dispatch_keys(tensor).raw_repr() & _SPECIAL_TENSOR
        and not torch._C._dispatch_tls_local_include_set().raw_repr() & _SPECIAL_THREAD
    )


def may_be_differentiated(tensor: Tensor) -> bool:
    return bool(
        forward_ad._current_level >= 0 or (tensor.requires_grad and torch.is_grad_enabled())
    )


def is_known_within(status: Tensor, worst: int) -> bool:
    """Whether no status is above `worst`. False where looking would wait for a GPU, or cannot be."""
    return bool(status.is_cpu and is_plain(status)) and worst_of(status) <= worst


def worst_of(status: Tensor) -> int:
    count = status.numel()
    return int(count and (status if count == 1 else status.max()).item())
