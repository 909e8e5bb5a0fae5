"""A stand-in accelerator, `fake:0`. Its tensors hold real values on the CPU, but like a GPU's they
cannot be mixed with the CPU's or read by NumPy. Importing this changes torch for the whole process.
"""

import torch
from torch.nn.functional import linear
from torch.utils import backend_registration


class Backend(backend_registration._DummyBackendModule):
    def get_rng_state(self, device=None):
        return torch.get_rng_state()

    def set_rng_state(self, state, device=None):
        """Its draws come from the CPU's stream."""

    def get_amp_supported_dtype(self):
        return []


backend_registration._setup_privateuseone_for_python_backend("fake", Backend())
torch.autograd.set_multithreading_enabled(False)
DEVICE = torch.device("fake:0")
COPIES = "copy_", "_to_copy", "_copy_from"
TAKES_CPU_INDICES = "index", "index_put", "index_put_", "_index_put_impl_"
FACTORIES = "empty.memory_format empty_strided arange arange.start arange.start_step eye eye.m"
FACTORIES += " zeros ones full rand randn scalar_tensor"


class OnDevice(torch.Tensor):
    __torch_function__ = torch._C._disabled_torch_function_impl

    @staticmethod
    def __new__(cls, values):
        layout = {"strides": values.stride(), "storage_offset": values.storage_offset()}
        tensor = cls._make_wrapper_subclass(
            cls, values.shape, dtype=values.dtype, device=DEVICE, **layout
        )
        tensor.held = values
        return tensor

    @classmethod
    def __torch_dispatch__(cls, operator, types, args=(), kwargs=None):
        return run(operator, args, kwargs or {})

    def tolist(self):
        return self.held.tolist()

    def __deepcopy__(self, memo):
        twin = OnDevice(self.held.clone())
        is_weight = isinstance(self, torch.nn.Parameter)
        return torch.nn.Parameter(twin, self.requires_grad) if is_weight else twin

    def __reduce_ex__(self, protocol):
        return self.held.__reduce_ex__(protocol)


def mapped(change, value):
    """Over the tensors in an operator's arguments or results. torch's tree_map is far slower."""
    if isinstance(value, torch.Tensor):
        return change(value)
    if isinstance(value, list | tuple):
        return type(value)([mapped(change, own) for own in value])
    if isinstance(value, dict):
        return {key: mapped(change, own) for key, own in value.items()}
    return value


def held(value):
    return value.held if isinstance(value, OnDevice) else value


def run(operator, args, kwargs):
    name, tensors = operator.__name__.partition(".")[0], []
    args_held, kwargs_held = mapped(lambda own: tensors.append(own) or held(own), (args, kwargs))
    checked = [args[0], *args[2:3]] if name in TAKES_CPU_INDICES else tensors
    if name not in COPIES and any(not isinstance(own, OnDevice) and own.dim() for own in checked):
        raise RuntimeError(f"{operator} was given tensors on two devices")
    if device := kwargs.get("device"):
        kwargs_held["device"] = torch.device("cpu")
    result = operator(*args_held, **kwargs_held)
    if device and torch.device(device).type == "cpu":
        return result
    given = {id(held(tensor)): tensor for tensor in tensors} if operator._schema.is_mutable else {}
    return mapped(lambda own: given[id(own)] if id(own) in given else OnDevice(own), result)


def copy_from(source, target, non_blocking=False):
    held(target).copy_(held(source))
    return target


def made_on_device(operator):
    return lambda *args, **kwargs: run(operator, args, kwargs | {"device": DEVICE})


LIBRARY = torch.library.Library("aten", "IMPL")
LIBRARY.impl("_copy_from", copy_from, "PrivateUse1")
for factory in FACTORIES.split():
    packet, _, overload = factory.partition(".")
    operator = getattr(getattr(torch.ops.aten, packet), overload or "default")
    LIBRARY.impl(factory, made_on_device(operator), "PrivateUse1")


# On an accelerator torch gives these to fused kernels, which the CPU lacks.
def gru_cell(inputs, hidden, w_ih, w_hh, b_ih, b_hh):
    r, z, n = linear(inputs, w_ih, b_ih).chunk(3, -1)
    hidden_r, hidden_z, hidden_n = linear(hidden, w_hh, b_hh).chunk(3, -1)
    candidate = (n + (r + hidden_r).sigmoid() * hidden_n).tanh()
    return torch.lerp(candidate, hidden, (z + hidden_z).sigmoid())


def lstm_cell(inputs, state, w_ih, w_hh, b_ih, b_hh):
    i, f, g, o = (linear(inputs, w_ih, b_ih) + linear(state[0], w_hh, b_hh)).chunk(4, -1)
    cell = f.sigmoid() * state[1] + i.sigmoid() * g.tanh()
    return o.sigmoid() * cell.tanh(), cell


torch.gru_cell, torch.lstm_cell = gru_cell, lstm_cell
