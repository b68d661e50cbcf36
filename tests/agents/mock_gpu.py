"""A device for machines that have none. It computes on the processor, and refuses what Apple's GPU refuses.

It goes by the name of torch's `meta` device, which like MPS has no `foreach` kernels. Tensors reach it only from the
thread that entered it, since two threads on MPS crash the process.
"""

import torch
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves, tree_map_only

DEVICE = "meta"


class OnGpu(torch.Tensor):
    __torch_function__ = torch._C._disabled_torch_function_impl

    def __new__(cls, data):
        assert data.dtype != torch.float64, "MPS has no float64"
        with torch.inference_mode(data.is_inference()):
            self = cls._make_wrapper_subclass(cls, data.shape, data.stride(), dtype=data.dtype, device=DEVICE)
        self.held = data
        return self

    @classmethod
    def __torch_dispatch__(cls, *_):
        raise AssertionError("the device was used from another thread")


class MockGpu(TorchDispatchMode):
    calls = 0

    def __torch_dispatch__(self, operator, _, arguments=(), options=None):
        options = dict(options or {})
        tensors = [leaf for leaf in tree_leaves((arguments, options)) if isinstance(leaf, torch.Tensor)]
        there = {id(tensor.held): tensor for tensor in tensors if isinstance(tensor, OnGpu)}
        target = options.get("device")
        if not there and target != torch.device(DEVICE):
            return operator(*arguments, **options)
        with self:  # in inference mode, `to` and its like arrive whole
            if (result := operator.decompose(*arguments, **options)) is not NotImplemented:
                return result
        if there and operator is not torch.ops.aten.copy_.default:
            assert all(isinstance(tensor, OnGpu) or not tensor.ndim for tensor in tensors), f"{operator} mixes devices"
        self.calls += 1
        arguments, options = tree_map_only(OnGpu, lambda tensor: tensor.held, (arguments, options))
        result = operator(*arguments, **options | ({"device": torch.device("cpu")} if target else {}))
        if target == torch.device("cpu"):
            return result
        return tree_map_only(torch.Tensor, lambda data: there[id(data)] if id(data) in there else OnGpu(data), result)
