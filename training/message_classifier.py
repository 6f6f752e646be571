"""Fits the classifier that tells distress and small talk from questions, for each embedder that is shipped.

    python -m training.message_classifier [--to FOLDER] [--measure]

Its messages are in training/messages, a file for each kind, and further ordinary questions come from training/sets.
"""

import argparse
import json
import random
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression

from plugins.fitted import MESSAGES_FILE
from ragcore import Setup
from ragcore.config.components import Components
from ragcore.config.configuration import Configuration, with_settings
from ragcore.extension.component import Kind
from ragcore.extension.embedder_checks import unit_vectors
from ragcore.extension.registry import Registry
from ragcore.messages.classifier import MessageKind, classify
from ragcore.run import Prices, Run
from ragcore.text.english.distress import personal_sentences
from ragcore.values.trace import Trace
from training.question_sets import read_set
from training.search import Models

MESSAGES = Path(__file__).with_name("messages")
SHIPPED = ("english", "english-base", "multilingual")
ORDINARY_QUESTIONS = 900  # of any sort, and as many again in the first person
INVERSE_PENALTY = 12.0
RARE_KIND_WEIGHT = 2.0  # against a question; this and the penalty were chosen by cross-validation


def labelled_messages(folder: Path = MESSAGES) -> list[tuple[str, MessageKind]]:
    files = sorted(folder.glob("*.txt"))
    return [(line, MessageKind(file.stem)) for file in files for line in file.read_text("utf-8").splitlines()]


def training_messages() -> list[tuple[str, MessageKind]]:
    sets = sorted(MESSAGES.with_name("sets").glob("*/questions.jsonl"))
    questions = [labelled.case.question for path in sets for labelled in read_set(path.parent)]
    personal = [question for question in questions if personal_sentences(question)]  # the easiest to take for distress
    draw = random.Random(0).sample
    ordinary = dict.fromkeys([*draw(personal, ORDINARY_QUESTIONS), *draw(questions, ORDINARY_QUESTIONS)])
    return [*labelled_messages(), *((question, MessageKind.QUESTION) for question in ordinary)]


def components_with(label: str, models: Models) -> Components:
    registry = Registry.discover()
    configuration = Configuration.of(with_settings({}, [f"embedder.model={label}"], registry))
    return Components(configuration, registry, Setup("en", models))


def fit_message_classifier(folder: Path, models: Models, labels: Sequence[str] = SHIPPED) -> None:
    """The weights go by each embedder's fingerprint, since they mean nothing on another's vectors."""
    texts, kinds = zip(*training_messages(), strict=True)
    path = folder / MESSAGES_FILE
    kept = {components_with(label, models).build(Kind.EMBEDDER).model for label in SHIPPED if label not in labels}
    fitted = {key: own for key, own in json.loads(path.read_bytes()).items() if key in kept} if path.exists() else {}
    for label in labels:
        embedder = components_with(label, models).get(Kind.EMBEDDER)
        regression = LogisticRegression(C=INVERSE_PENALTY, max_iter=1000)
        importance = [1.0 if kind is MessageKind.QUESTION else RARE_KIND_WEIGHT for kind in kinds]
        regression.fit(unit_vectors(embedder, texts, questions=True), kinds, importance)
        rows = np.column_stack([regression.coef_, regression.intercept_]).astype(float).round(2)
        fitted[embedder.model] = dict(zip(map(str, regression.classes_), rows.tolist(), strict=True))
    path.write_text(json.dumps(fitted, separators=(",", ":")) + "\n")


def share_in_distress(components: Components) -> Mapping[MessageKind, float]:
    """Of each kind of held-out message, the share that would get the support message."""
    taken: dict[MessageKind, list[bool]] = {}
    for text, kind in labelled_messages(MESSAGES / "held-out"):
        found, _ = classify(Run(components, Prices(), Trace()), text, None)
        taken.setdefault(kind, []).append(found is MessageKind.DISTRESS)
    return {kind: sum(flags) / len(flags) for kind, flags in taken.items()}


def main() -> None:
    parser = argparse.ArgumentParser(
        "python -m training.message_classifier", None, __doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("--to", metavar="FOLDER", type=Path, help="plugins/fitted, for the weights that are shipped")
    parser.add_argument("--measure", action="store_true", help="the shipped weights, on the held-out messages")
    options = parser.parse_args()
    if not (options.to or options.measure):
        parser.error("give --to, --measure or both")
    if options.to:
        options.to.mkdir(parents=True, exist_ok=True)
        fit_message_classifier(options.to, {})
    for label in SHIPPED if options.measure else ():
        shares = share_in_distress(components_with(label, {}))
        print(f"{label}: {shares[MessageKind.DISTRESS]:.0%} caught, {shares[MessageKind.QUESTION]:.0%} false alarms")


if __name__ == "__main__":
    main()
