"""Trains the course models and fits every weight around them.

    python -m training SET... --to FOLDER [--hold-out COURSE...] [--skip COURSE...]

English courses train the models, except those held out, on which the weights are fitted. Courses in other languages fit
the weights of the multilingual models. A model that is in FOLDER already is kept, so a run that was stopped goes on.
"""

import argparse
import json
import random
import shlex
import sys
from collections.abc import Sequence
from pathlib import Path

from plugins.fitted import COURSE_MODEL, GENERAL, MULTILINGUAL, WEIGHTS_FILE, fitted_weights
from plugins.inference.catalog import DEFAULT_MODELS, Role
from ragcore import AskcourseError, InvalidInput, Setup
from training.examples import examples_of
from training.fitting import Asked, fit_weights
from training.matcher_fitting import fit_matching
from training.matcher_pairs import english_lines, neighbours
from training.message_classifier import fit_message_classifier
from training.question_sets import Labelled, read_set
from training.search import IndexedCourse, Models

EVERY_NTH_COURSE = 5
FIT_QUESTIONS = 400  # for the models that are not ours, whose weights are few
BASE = ["embedder.model=english-base", "reranker.model=english-base"]
ROLES = (Role.EMBEDDER, Role.RERANKER)


def say(line: str) -> None:
    print(line, file=sys.stderr, flush=True)


def indexed(questions: Sequence[Labelled], models: Models, settings: Sequence[str] = ()) -> Asked:
    languages = {question.folder: question.language for question in questions}
    courses = {folder: IndexedCourse(folder, language, models, settings) for folder, language in languages.items()}
    return [(question, courses[question.folder]) for question in questions]


def split(questions: Sequence[Labelled], names: Sequence[str]) -> tuple[list[Labelled], list[Labelled]]:
    """Those to train on, and those held out."""
    courses = sorted({question.course for question in questions})
    held = set(names or courses[::EVERY_NTH_COURSE])
    if unknown := held - set(courses):
        raise InvalidInput(f"No English questions are on the course '{min(unknown)}', so it cannot be held out.")
    sides = [q for q in questions if q.course not in held], [q for q in questions if q.course in held]
    if not all(any(question.case.evidence for question in side) for side in sides):
        raise InvalidInput("It takes two English courses whose questions have `evidence`: one to train on, one to fit.")
    return sides


def _as_setting(role: Role, difference: Path) -> dict[str, str]:
    base = DEFAULT_MODELS[role]["english"]
    return {"english": base.name, "english.revision": base.revision, "english.difference": str(difference)}


def train(options: argparse.Namespace) -> Models:
    questions: list[Labelled] = []
    for folder, _, start in (text.partition(":") for text in options.sets):
        questions += [question for question in read_set(folder, int(start or 0)) if question.course not in options.skip]
    training, held_out = split([question for question in questions if question.language == "en"], options.hold_out)
    options.to.mkdir(parents=True, exist_ok=True)
    files = {role: options.to.resolve() / f"{role}.safetensors" for role in ROLES}
    if missing := [role for role in ROLES if not files[role].exists()]:
        from training.fine_tuning import fine_tune

        say(f"Searching for {len(training):,} questions.")
        courses = examples_of(indexed(training, {}, BASE))
        for role in missing:
            say(f"Training the {role}.")
            fine_tune(role, courses, options.passes, options.seed, files[role])

    def some(questions: list[Labelled]) -> list[Labelled]:
        marked = {question.set for question in questions if question.case.evidence}
        questions = [question for question in questions if question.set in marked]
        return random.Random(options.seed).sample(questions, min(len(questions), FIT_QUESTIONS))

    files[Role.MATCHER] = files[Role.RERANKER].with_stem(Role.MATCHER)
    models = {role.value: _as_setting(role, file) for role, file in files.items()}
    if not files[Role.MATCHER].exists():
        from training.matcher import tune_matcher

        say("Training the matcher.")
        around, lines = list(neighbours(training, Setup("en", models))), english_lines(for_training=True)
        tune_matcher(around, lines, files[Role.RERANKER], options.seed, files[Role.MATCHER])
    weights, path = dict(fitted_weights(Setup())), options.to / WEIGHTS_FILE
    weights["matching"] = fit_matching(held_out, Setup("en", models))
    path.write_text(json.dumps(weights))  # what the sets cannot fit stays as it is shipped
    asked = {
        COURSE_MODEL: indexed(held_out, models),
        GENERAL: indexed(some(held_out), models, BASE),
        MULTILINGUAL: indexed(some([question for question in questions if question.language != "en"]), models),
    }
    fit_weights(asked, weights, path, say)
    say("Fitting the message classifier.")
    fit_message_classifier(options.to, models, ["english"])
    return models


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser("python -m training", None, __doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("sets", metavar="SET", nargs="+", help="a question set's folder; SET:N leaves out the first N")
    parser.add_argument("--to", metavar="FOLDER", type=Path, required=True)
    parser.add_argument("--hold-out", metavar="COURSE", nargs="+", default=[], help="by default, every fifth")
    parser.add_argument("--skip", metavar="COURSE", nargs="+", default=[], help="not used at all, to measure on")
    parser.add_argument("--passes", type=int, choices=range(1, 11), metavar="N", default=2)
    parser.add_argument("--seed", type=int, default=0)
    try:
        models = train(parser.parse_args(arguments))
    except (AskcourseError, OSError) as error:
        sys.exit(str(error))
    settings = (shlex.quote(f"{role}.{key}={value}") for role, own in models.items() for key, value in own.items())
    say("To serve English courses with these, set:")
    print(f"ASKCOURSE_MODELS={shlex.quote(' '.join(settings))}")


if __name__ == "__main__":
    main()
