"""Loads the compiled kernels. It also tells which tensors can go straight to them."""

from importlib.util import find_spec

import torch
from torch import Tensor
from torch.autograd import forward_ad
from torch.compiler import is_compiling

# Registrations last as long as this object.
LIBRARY = torch.library.Library("pivlet", "DEF")
LIBRARY.define("_launch(str kernel, Tensor[] inputs, Tensor(a!)[] outputs, float[] options) -> ()")
LIBRARY.define("_prefer_huge_pages(Tensor tensor) -> ()")
for _key in ("Autograd", "ADInplaceOrView"):
    LIBRARY.impl("_launch", torch.library.fallthrough_kernel, _key)
launch = torch.ops.pivlet._launch.default._op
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
_PLAIN_TYPES = (Tensor, torch.nn.Parameter)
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


def are_in_memory(*tensors: Tensor) -> bool:
    """Whether they are just numbers, which nothing traces, maps, wraps or gives a tangent."""
    if is_compiling() or _thread_keys().raw_repr() & _SPECIAL_THREAD:
        return False
    for each in tensors:
        if type(each) not in _PLAIN_TYPES or _tensor_keys(each).raw_repr() & _SPECIAL_TENSOR:
            return False
    return forward_ad._current_level < 0 or not any(map(is_inexact, tensors))


def want_gradients(*tensors: Tensor) -> bool:
    return bool(torch._C._any_requires_grad(*tensors) and torch.is_grad_enabled())


def are_plain(*tensors: Tensor) -> bool:
    return are_in_memory(*tensors) and not want_gradients(*tensors)


def is_known_within(status: Tensor, worst: int) -> bool:
    """Whether no status is above `worst`. False if looking would wait, or cannot be done."""
    return are_in_memory(status) and bool(status.is_cpu) and worst_of(status) <= worst


def worst_of(status: Tensor) -> int:
    if status.dim() > 0:
        status = status.max() if status.numel() > 0 else status.sum()
    return int(status.item())
