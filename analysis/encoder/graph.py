"""Write a BERT encoder as an ONNX graph with int8 matrices and fused operators.

The stock ONNX files give out the last layer only, and exporting from torch takes a minute and
leaves the fusing to pattern matching. Here each BERT layer is a handful of nodes.
"""

import json
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import ModelProto, NodeProto, TensorProto, helper, numpy_helper
from safetensors.numpy import load_file

from analysis.document.arrays import Floats
from analysis.encoder.base import LAYERS, kept_layers

_FUSED = "com.microsoft"
# Seven bits: without VNNI, x86 adds pairs of products in 16 bits, which eight would overflow.
_LARGEST_WEIGHT = 63
# A larger vocabulary is held in half precision, which saves a multilingual model 190 MB.
_LARGE_VOCABULARY = 100_000


def int8_graph(folder: Path) -> ModelProto:
    """Return a graph from `ids` and `positions` to the states of the kept layers."""
    config = json.loads((folder / "config.json").read_text(encoding="utf-8"))
    bert = _Bert(config, load_file(folder / "model.safetensors"))
    states = [bert.embeddings()]
    for layer in range(config["num_hidden_layers"]):
        states.append(bert.layer(states[-1], layer))
    axis = bert.constant(np.array([2]))
    kept = kept_layers(config["num_hidden_layers"])
    columns = [bert.node("Unsqueeze", states[layer], axis) for layer in kept]
    output = bert.node("Concat", *columns, axis=2)

    inputs = [
        helper.make_tensor_value_info(name, TensorProto.INT64, [1, "tokens"])
        for name in ("ids", "positions")
    ]
    shape = [1, "tokens", LAYERS, config["hidden_size"]]
    outputs = [helper.make_tensor_value_info(output, TensorProto.FLOAT, shape)]
    return helper.make_model(
        helper.make_graph(bert.nodes, "encoder", inputs, outputs, bert.constants),
        opset_imports=[helper.make_opsetid("", 17), helper.make_opsetid(_FUSED, 1)],
        ir_version=8,
    )


class _Bert:
    """Each method adds nodes, and returns the name of their result."""

    def __init__(self, config: dict[str, Any], weights: dict[str, Floats]) -> None:
        self.config = config
        self.weights = weights
        self.nodes: list[NodeProto] = []
        self.constants: list[TensorProto] = []

    def constant(self, array: NDArray[Any]) -> str:
        name = f"constant{len(self.constants)}"
        self.constants.append(numpy_helper.from_array(np.ascontiguousarray(array), name))
        return name

    def node(self, operator: str, *inputs: str, **attributes: Any) -> str:
        name = f"{operator}{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, inputs, [name], **attributes))
        return name

    def embeddings(self) -> str:
        words, positions, types = (
            self.weights[f"embeddings.{kind}_embeddings.weight"]
            for kind in ("word", "position", "token_type")
        )
        table = words.astype(np.float16) if len(words) > _LARGE_VOCABULARY else words
        rows = self.node("Gather", self.constant(table), "ids")
        return self.add_and_normalise(
            self.node("Cast", rows, to=TensorProto.FLOAT),
            self.node("Gather", self.constant(positions + types[0]), "positions"),
            "embeddings",
        )

    def layer(self, states: str, number: int) -> str:
        name = f"encoder.layer.{number}"
        before = f"encoder.layer.{number - 1}.output" if number else "embeddings"
        parts = [f"{name}.attention.self.{part}" for part in ("query", "key", "value")]
        projected = self.dense(states, *parts, normalised_by=before)
        split = [f"{projected}.{part}" for part in "qkv"]
        self.nodes.append(helper.make_node("Split", [projected], split, axis=2))
        heads = self.config["num_attention_heads"]
        context = self.node("MultiHeadAttention", *split, num_heads=heads, domain=_FUSED)
        attended = self.add_and_normalise(
            self.dense(context, f"{name}.attention.output.dense"),
            states,
            f"{name}.attention.output",
        )
        wide = self.dense(
            attended, f"{name}.intermediate.dense", normalised_by=f"{name}.attention.output"
        )
        narrow = self.dense(self.node("Gelu", wide, domain=_FUSED), f"{name}.output.dense")
        return self.add_and_normalise(narrow, attended, f"{name}.output")

    def add_and_normalise(self, first: str, second: str, module: str) -> str:
        return self.node(
            "LayerNormalization",
            self.node("Add", first, second),
            self.constant(self.weights[f"{module}.LayerNorm.weight"]),
            self.constant(self.weights[f"{module}.LayerNorm.bias"]),
            epsilon=self.config["layer_norm_eps"],
        )

    def dense(self, states: str, *modules: str, normalised_by: str = "") -> str:
        """The modules' linear maps side by side, with one int8 scale for each output column."""
        matrix = np.concatenate([self.weights[f"{module}.weight"] for module in modules]).T
        bias = np.concatenate([self.weights[f"{module}.bias"] for module in modules])
        if normalised_by:
            # A few channels have a large gain, and would take up the activations' whole 8-bit
            # range. Moving the gain into the matrix leaves the product as it was.
            gain = np.abs(self.weights[f"{normalised_by}.LayerNorm.weight"])
            gain = np.maximum(gain, np.median(gain))
            states = self.node("Mul", states, self.constant(1 / gain))
            matrix = matrix * gain[:, None]
        scale = np.abs(matrix).max(axis=0) / _LARGEST_WEIGHT
        return self.node(
            "DynamicQuantizeMatMul",
            states,
            self.constant(np.round(matrix / scale).astype(np.int8)),
            self.constant(scale),
            "",
            self.constant(bias),
            domain=_FUSED,
        )
