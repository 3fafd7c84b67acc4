"""usage: onnxslim_peer.py fetch REPOSITORY FILE | slim MODEL.onnx OUT.onnx

`fetch` gives the path of a model from Hugging Face. `slim` has onnxslim simplify one, with its default settings.
"""

import json
import sys


def fetch(repository: str, file: str) -> str:
    from huggingface_hub import hf_hub_download

    return hf_hub_download(repository, file)


def slim(model: str, output: str) -> None:
    import onnxslim

    onnxslim.slim(model, output)


if __name__ == "__main__":
    job, *words = sys.argv[1:]
    print(json.dumps({"answer": {"fetch": fetch, "slim": slim}[job](*words)}))
