"""usage: onnxruntime_peer.py export|optimise|fuse|fuse_by_onnxscript MODEL.onnx WIDTH

`export` writes a randomly weighted BERT of 12 layers. `optimise` has onnxruntime's transformer optimiser fuse it.
`fuse` also saves the result, and `fuse_by_onnxscript` does the same with onnxscript's fusions for onnxruntime.
"""

import json
import sys

HEADS = 12


def export(path: str, width: int) -> None:
    import torch
    from transformers import BertConfig, BertModel

    class Bert(torch.nn.Module):
        def __init__(self) -> None:
            super().__init__()
            config = BertConfig(hidden_size=width, intermediate_size=4 * width, attn_implementation="eager")
            self.model = BertModel(config)

        def forward(self, ids, mask):
            return self.model(input_ids=ids, attention_mask=mask).last_hidden_state

    ids, names = torch.ones(2, 8, dtype=torch.long), ["input_ids", "attention_mask"]
    axes = {name: {0: "batch", 1: "sequence"} for name in names}
    torch.onnx.export(
        Bert().eval(),
        (ids, ids.clone()),
        path,
        dynamo=False,
        opset_version=14,
        input_names=names,
        dynamic_axes=axes,
    )


def optimise(path: str, width: int, output: str | None = None) -> list[int]:
    """Its fusions alone: onnxruntime's own passes are off."""
    from onnxruntime.transformers.optimizer import optimize_model

    model = optimize_model(path, model_type="bert", num_heads=HEADS, hidden_size=width, opt_level=0)
    if output:
        model.save_model_to_file(output)
    fused = model.get_fused_operator_statistics()
    endings = ("Attention", "Gelu", "LayerNormalization")
    return [sum(count for kind, count in fused.items() if kind.endswith(ending)) for ending in endings]


def fuse(path: str, width: int) -> int:
    """The number of attentions that are fused."""
    return optimise(path, width, f"{path}.fused")[0]


def fuse_by_onnxscript(path: str, width: int) -> int:
    import onnx_ir
    from onnxscript.rewriter.ort_fusions import optimize_for_ort

    model, _ = optimize_for_ort(onnx_ir.load(path))
    onnx_ir.save(model, f"{path}.fused", format="protobuf")
    return sum(node.op_type.endswith("Attention") for node in model.graph)


if __name__ == "__main__":
    job, model_path, model_width = sys.argv[1:]
    jobs = {each.__name__: each for each in (export, optimise, fuse, fuse_by_onnxscript)}
    print(json.dumps({"answer": jobs[job](model_path, int(model_width))}))
