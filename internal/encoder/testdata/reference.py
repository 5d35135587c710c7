"""Rewrite reference.jsonl with the Python library's tokens and vectors for the texts in it.

Usage: python reference.py sentence-transformers/all-MiniLM-L6-v2
"""

import base64
import json
import struct
import sys
from pathlib import Path

from sentence_transformers import SentenceTransformer  # type: ignore[import-not-found,unused-ignore]


def main() -> None:
    model = SentenceTransformer(sys.argv[1], device="cpu")
    path = Path(__file__).with_name("reference.jsonl")
    lines: list[str] = []
    for line in path.read_text().splitlines():
        text: str = json.loads(line)["text"]
        tokens: list[int] = model.tokenize([text])["input_ids"][0].tolist()
        vector = base64.b64encode(struct.pack("<384f", *model.encode(text))).decode()
        lines.append(json.dumps({"text": text, "tokens": tokens, "vector": vector}))
    path.write_text("\n".join(lines) + "\n")


if __name__ == "__main__":
    main()
