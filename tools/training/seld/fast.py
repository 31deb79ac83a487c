"""The network's training pass on the node's C kernels, which is several times PyTorch's speed.

It pools before the batch norm, so that only each pool's winner has a gradient. While the norm's
scale is positive that is the same function, but its statistics are those of the winners. The norm
cancels the convolution's bias, so that is left out and must be zero.
"""

import ctypes
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from ..bridge import SIMD_WIDTH, Array, call
from .network import BINS, HOP, Block, Seldnet

TAPS = 3


def _pointer(tensor: Tensor | None) -> ctypes.c_void_p | None:
    assert tensor is None or tensor.is_contiguous()
    return None if tensor is None else ctypes.c_void_p(tensor.data_ptr())


def features(network: Seldnet, audio: Array) -> Tensor:
    """From [clips, mics, samples] to [clips, BINS, frames, 2 * mics]."""
    clips, mics, samples = audio.shape
    frames = samples // HOP - 1
    out = torch.empty(clips, BINS, frames, 2 * mics)
    whole = np.ascontiguousarray(audio[..., : (frames + 1) * HOP], np.float32)
    tensors = map(_pointer, (network.mean, network.scale, out))
    call("seld_bridge_features", whole, clips, mics, frames, network.settings.logarithm, *tensors)
    return out


class _Convolve(torch.autograd.Function):
    """Convolves and pools [clips, bins, frames, inputs]."""

    @staticmethod
    def forward(context: Any, x: Tensor, weights: Tensor, pool: int) -> Tensor:
        clips, bins, frames, inputs = x.shape
        shape = np.array([inputs, len(weights), bins, pool, frames], np.int32)
        out = torch.empty(clips, bins // pool, frames, len(weights))
        winners = torch.empty(out.shape, dtype=torch.int32)
        results = _pointer(out), _pointer(winners)
        call("seld_bridge_convolve", shape, _pointer(weights), _pointer(x), clips, *results)
        context.shape = shape
        context.save_for_backward(x, weights, winners)
        return out

    @staticmethod
    def backward(context: Any, by_out: Tensor) -> tuple[Tensor | None, Tensor, None]:
        x, weights, winners = context.saved_tensors
        used, padding = TAPS * x.shape[3], TAPS * (-x.shape[3] % SIMD_WIDTH)
        rows = nn.functional.pad(weights.permute(0, 3, 2, 1).flatten(2), (0, padding)).contiguous()
        by_rows, by_out = torch.zeros_like(rows), by_out.contiguous()
        by_x = torch.empty_like(x) if context.needs_input_grad[0] else None
        tensors = map(_pointer, (rows, x, winners, by_out, by_rows, by_x))
        call("seld_bridge_convolve_backward", context.shape, len(x), *tensors)
        return by_x, by_rows[..., :used].unflatten(2, (TAPS, -1)).permute(0, 3, 2, 1), None


class _SweepArguments(ctypes.Structure):
    _fields_ = (("sizes", ctypes.c_int * 3), ("tensors", ctypes.c_void_p * 5))


class _Sweep(torch.autograd.Function):
    """One direction of a recurrent layer, from the gates' inputs: [frames, clips, 3 * width]."""

    @staticmethod
    def forward(context: Any, gates: Tensor, weights: Tensor, bias: Tensor) -> Tensor:
        frames, clips, width = len(gates), gates.shape[1], weights.shape[1]
        states = torch.empty(frames + 1, clips, width)
        context.tensors = weights, bias, gates.contiguous(), torch.empty(gates.shape), states
        pointers = tuple(map(_pointer, context.tensors))
        context.sweep = _SweepArguments((frames, clips, width), pointers)
        call("seld_bridge_sweep", ctypes.byref(context.sweep))
        return states[1:].clone()

    @staticmethod
    def backward(context: Any, by_states: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        by_states = by_states.contiguous()
        call("seld_bridge_sweep_backward", ctypes.byref(context.sweep), _pointer(by_states))
        _, _, by_gates, by_state_gates, states = context.tensors
        rows = by_state_gates.flatten(0, 1)
        return by_gates, rows.T @ states[:-1].flatten(0, 1), rows.sum(dim=0)


def _block(block: Block, x: Tensor) -> Tensor:
    pooled, norm = _Convolve.apply(x, block.conv.weight, block.pool), block.bn
    with torch.no_grad():
        norm.weight.abs_()
    image = pooled.view(1, 1, -1, pooled.shape[3]).permute(0, 3, 1, 2)
    return norm(image).permute(0, 2, 3, 1).view(pooled.shape).relu()


def _direction(gru: nn.GRU, suffix: str, x: Tensor) -> Tensor:
    names = ("weight_ih", "bias_ih", "weight_hh", "bias_hh")
    parts = [getattr(gru, f"{name}_l0{suffix}") for name in names]
    return _Sweep.apply(nn.functional.linear(x, *parts[:2]), *parts[2:])


def forward(network: Seldnet, x: Tensor) -> tuple[Tensor, Tensor]:
    """From `features` to what the network's own pass gives."""
    for block in network.blocks:
        x = _block(block, x)
    x = x.permute(2, 0, 3, 1).flatten(2)
    for gru in network.grus:
        x = _direction(gru, "", x) * _direction(gru, "_reverse", x.flip(0)).flip(0)
    return network.heads(x.transpose(0, 1))
