"""Refits the weights that the `learned` evidence scorer ships with, and shows how they do on courses left out.

python -m tests.benchmarks.answers.fit_scorer SET[:START[:STOP]]...    the questions to fit on; START is 300 by default
"""

import argparse
import json
from collections import Counter

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

from plugins.scorers.learned import WEIGHTS_FILE, probability, shipped_weights, term_value
from tests.benchmarks.question_sets import HELD_OUT, answers, read_set, site

ANSWER_EVERYTHING = ["verdict.caveat=0", "evidence_scorer.reader=always"]
STRENGTH = 1 / 3  # scikit-learn's C
QUESTIONS_A_SET = 400  # each set counts as this many, whatever its size


def fitted(terms, rows):
    sizes = Counter(question.set for question, _, _ in rows)
    model = LogisticRegression(C=STRENGTH, fit_intercept=False).fit(
        [[term_value(term, features) for term in terms] for _, features, _ in rows],
        [right for _, _, right in rows],
        sample_weight=[QUESTIONS_A_SET / sizes[question.set] for question, _, _ in rows],
    )
    return dict(zip(terms, model.coef_[0].round(3).tolist(), strict=True))


def report_left_out(variant, terms, rows):
    courses = {question.course for question, _, _ in rows}
    if len(courses) < 2:
        return
    without = {course: fitted(terms, [row for row in rows if row[0].course != course]) for course in courses}
    for name in dict.fromkeys(question.set for question, _, _ in rows):
        own = [row for row in rows if row[0].set == name]
        chances = np.array([probability(without[question.course], features) for question, features, _ in own])
        rights = np.array([right for _, _, right in own])
        print(
            f"{variant}, {name}, each course left out: AUROC {roc_auc_score(rights, chances):.3f}, "
            f"mean confidence {chances.mean():.2f}, right {rights.mean():.2f}"
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("sets", nargs="+")
    parser.add_argument("--keep", help="a data folder to keep, so that a later run need not index again")
    options = parser.parse_args()
    questions = []
    for folder, *bounds in (text.split(":") for text in options.sets):
        questions += read_set(folder, *map(int, bounds or [HELD_OUT]))
    with site(options.keep):
        replies = [answer.reply for answer in answers(questions, ANSWER_EVERYTHING)]
    rows = [(q, r.features, bool(q.case.is_right(r))) for q, r in zip(questions, replies, strict=True) if r.features]
    weights = dict(shipped_weights())
    for variant, terms in weights.items():
        if own := [row for row in rows if (row[0].language == "en") == variant.startswith("English")]:
            weights[variant] = fitted(list(terms), own)
            report_left_out(variant, list(terms), own)
    WEIGHTS_FILE.write_text(json.dumps(weights, indent=1) + "\n")


if __name__ == "__main__":
    main()
