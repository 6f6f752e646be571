"""How many false sentences the check drops, and how many true ones it keeps.

    python -m tests.benchmarks.answers.sentence_check [choosing|reporting] [--mistakes]

Both sets are model-written and model-labelled, on different passages. Thresholds are chosen on `choosing` alone.
"""

import argparse
import json
import tempfile
from collections import defaultdict
from pathlib import Path

from plugins.generators.checking import Checker
from plugins.inference import Role, choose_model, load_entailer
from ragcore import Candidate, Excerpt, Material, Setup, SourceFile
from ragcore.extension.component import Kind
from ragcore.extension.registry import Registry
from ragcore.index.chunking import Chunker
from ragcore.ingest.reading import read_document
from ragcore.text.tokenizer import estimate_tokens

SETS = Path(__file__).parent / "sentences"


def excerpts(markdown, language="en"):
    """The text's passages, whole, as the real parser and chunker make them."""
    parsers = [entry.component() for entry in Registry.discover().components(Kind.PARSER)]
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder) / "notes.md").write_text(markdown, encoding="utf-8")
        document = read_document(SourceFile(path, path.name, language), parsers)
    return [
        Excerpt(Candidate(place, passage, Material(1, path.name)), dict.fromkeys(range(len(passage.sentences)), 1.0))
        for place, passage in enumerate(Chunker(language, 600, 1200, 256, estimate_tokens).passages(document))
    ]


def english_checker():
    return Checker("en", load_entailer(choose_model(Setup(), Role.ENTAILMENT)))


def judged(name, checker):
    """By label, each sentence and whether the check was right about it."""
    results = defaultdict(list)
    for case in json.loads((SETS / f"{name}.json").read_text(encoding="utf-8")):
        cited = excerpts(case["passage"])
        for label, sentences in case["sentences"].items():
            results[label] += [(text, bool(checker.support(text, cited)) == (label == "true")) for text in sentences]
    results["false"] = [result for label, group in results.items() if label != "true" for result in group]
    return results


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("set", nargs="?", default="reporting", choices=["choosing", "reporting"])
    parser.add_argument("--mistakes", action="store_true")
    parser.add_argument("--no-entailment", action="store_true", help="Check as in a language that has no such model.")
    arguments = parser.parse_args()
    checker = Checker("en", None) if arguments.no_entailment else english_checker()
    for label, results in judged(arguments.set, checker).items():
        right = sum(is_right for _, is_right in results)
        print(f"{label:9} {'kept' if label == 'true' else 'dropped':8} {right:3} of {len(results):3}")
        for text, is_right in results if arguments.mistakes and label != "false" else ():
            if not is_right:
                print(f"    {text}")


if __name__ == "__main__":
    main()
