"""Loads the compiled kernels. Only this file asks PyTorch's dispatcher about a tensor's state."""

from importlib.util import find_spec

import torch
from torch import Tensor
from torch.autograd import forward_ad

# Registrations last as long as this object.
LIBRARY = torch.library.Library("pivlet", "DEF")
LIBRARY.define("_launch(str kernel, Tensor[] inputs, Tensor(a!)[] outputs, float[] options) -> ()")
LIBRARY.define("_prefer_huge_pages(Tensor tensor) -> ()")
for _key in ("Autograd", "ADInplaceOrView"):
    LIBRARY.impl("_launch", torch.library.fallthrough_kernel, _key)
launch = torch.ops.pivlet._launch.default
LARGE_TENSOR = 2**20  # Entries, from which it spans a huge page.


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


_tensor_keys, _thread_keys = torch._C._dispatch_keys, torch._C._dispatch_tls_local_include_set
_SPECIAL_TENSOR = _all_keys_but(
    "CPU", "CUDA", "ADInplaceOrView", "AutogradCPU", "AutogradCUDA", "AutocastCPU", "AutocastCUDA"
)
_SPECIAL_THREAD = _all_keys_but("BackendSelect", "ADInplaceOrView")


def new_tensor(like: Tensor, shape: tuple[int, ...], dtype: torch.dtype) -> Tensor:
    made = like.new_empty(shape, dtype=dtype)
    if made.is_cpu and made.numel() >= LARGE_TENSOR:
        torch.ops.pivlet._prefer_huge_pages(made)
    return made


def is_inexact(tensor: Tensor) -> bool:
    return bool(tensor.is_floating_point() or tensor.is_complex())


def are_plain(*tensors: Tensor) -> bool:
    """Whether they are just numbers in memory, which nothing traces, maps, wraps or differentiates."""
    if torch.compiler.is_compiling() or _thread_keys().raw_repr() & _SPECIAL_THREAD:
        return False
    for each in tensors:
        if type(each) is not Tensor or _tensor_keys(each).raw_repr() & _SPECIAL_TENSOR:
            return False
        if (each.requires_grad and torch.is_grad_enabled()) or (
            forward_ad._current_level >= 0 and is_inexact(each)
        ):
            return False
    return True


def is_known_within(status: Tensor, worst: int) -> bool:
    """Whether no status is above `worst`. False where looking would wait for a GPU, or cannot be."""
    return are_plain(status) and bool(status.is_cpu) and worst_of(status) <= worst


def worst_of(status: Tensor) -> int:
    count = status.numel()
    return int(count and (status if count == 1 else status.max()).item())
