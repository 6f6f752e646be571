"""The cache's hits, wrong hits and saving over a simulated term of one course.

python -m tests.benchmarks.answers.cached_term SET
"""

import argparse
import random
from collections import Counter, defaultdict
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import time_machine

from tests.benchmarks.site import answers, site
from training.question_sets import read_set

STUDENTS, WEEKS = 200, 14  # each student asks once a week, at any hour
START = datetime(2027, 1, 11, tzinfo=UTC)
WORDINGS = {
    (lambda text: text): 0.4,
    (lambda text: text.lower().rstrip("?")): 0.3,
    (lambda text: f"Hi, can you tell me {text[0].lower()}{text[1:]}"): 0.15,
    (lambda text: f"{text} Thanks"): 0.15,
}


def simulated(questions, chance):
    """The nth most popular question is asked 1/n as often as the first."""
    pool = list({question.case.question: question for question in questions}.values())
    chance.shuffle(pool)
    picks = chance.choices(pool, [1 / (rank + 1) for rank in range(len(pool))], k=STUDENTS * WEEKS)
    wordings = chance.choices(list(WORDINGS), list(WORDINGS.values()), k=len(picks))
    asked = [
        replace(q, case=replace(q.case, question=word(q.case.question)))
        for q, word in zip(picks, wordings, strict=True)
    ]
    moments = sorted(START + timedelta(weeks=chance.uniform(0, WEEKS)) for _ in picks)
    return len(pool), picks, asked, moments


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("set")
    questions = read_set(parser.parse_args().set)
    course = Counter(question.course for question in questions).most_common(1)[0][0]
    distinct, meant, asked, moments = simulated([q for q in questions if q.course == course], random.Random(0))
    hits, tokens, worked_out, shared, wrong = Counter(), Counter(), defaultdict(list), 0, 0
    with site(), time_machine.travel(START) as clock:
        results = answers(asked, use_cache=True)
        for question, moment in zip(meant, moments, strict=True):
            clock.move_to(moment)
            answer = next(results)
            hits[answer.cache_hit] += 1
            tokens[bool(answer.cache_hit)] += answer.reply.context_tokens
            if answer.cache_hit and answer.reply.text not in worked_out[question]:
                shared += 1
                wrong += not question.case.is_right(answer.reply)
            elif not answer.cache_hit:
                worked_out[question].append(answer.reply.text)
    print(f"{len(asked)} askings of {distinct} questions in {WEEKS} weeks")
    print(f"exact hits {hits['exact'] / len(asked):.1%}, near hits {hits['near'] / len(asked):.1%}")
    print(f"hits on an answer that the question itself never got: {shared}, and without its evidence: {wrong}")
    print(f"context tokens saved {tokens[True] / tokens.total():.1%}")


if __name__ == "__main__":
    main()
