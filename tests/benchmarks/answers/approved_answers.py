"""How often a reworded question gets its approved answer, and how often an approved answer that is given is right.

python -m tests.benchmarks.answers.approved_answers SET        SET has tidy.jsonl, and its twins in typed.jsonl
"""

import argparse
import random
import statistics
from collections import Counter, defaultdict

from ragcore.evaluation.cases import holds
from tests.benchmarks.site import site
from training.matcher_pairs import read_lines
from training.question_sets import read_set

APPROVED, DRAWS = 12, 3


def course_with(code, answers):
    """Without materials, since approved answers are looked for first."""
    from courses.services.course.courses import ensure_course

    course = ensure_course(code, "en")
    for question, text in answers:
        course.approved_answers.create(questions=[question], text=text)
    return course


def ask(course, question):
    from courses.services.ask import ask

    answer = ask(course.code, question)
    if answer["degraded"]:
        raise SystemExit(f"{', '.join(answer['degraded'])} failed, so the figures would mean nothing.")
    return answer


def twins(folder):
    """An answer is a span of its question's evidence, and is right for any question that has that span too."""
    courses, count, times = defaultdict(list), Counter(), []
    for tidy, typed in zip(read_set(folder, name="tidy"), read_set(folder, name="typed"), strict=True):
        courses[tidy.course].append((tidy.case, typed.case))
    for draw in range(DRAWS):
        for number, pairs in enumerate(courses.values()):
            answerable = {tidy.question: tidy for tidy, _ in pairs if tidy.evidence}
            chosen = random.Random(draw).sample(list(answerable.values()), min(APPROVED, len(answerable)))
            course = course_with(f"T{draw}-{number}", [(case.question, case.evidence[0]) for case in chosen])
            for tidy, typed in pairs:
                answer = ask(course, typed.question)
                times.append(answer["timing_ms"]["total"])
                if given := answer["matched_question"]:
                    right = any(
                        holds(answer["answer"], span) or holds(span, answer["answer"]) for span in typed.evidence
                    )
                    count.update(given=1, right=right)
                if tidy in chosen:
                    own = tidy.question in given.split("\n")
                    count.update(twins=1, own=own, offered=not own and tidy.question in answer["similar_questions"])
    print(
        f"{count['twins']} twins: {count['own'] / count['twins']:.1%} got their own answer, "
        f"{count['offered'] / count['twins']:.1%} more were offered it"
    )
    print(f"{count['given']} approved answers given: {count['right'] / count['given']:.1%} right")
    print(f"median {statistics.median(times):.1f} ms")


def near_misses():
    count, given = Counter(), Counter()
    for number, line in enumerate(read_lines("held-out")):
        course = course_with(f"N{number}", [(line.known.question, line.known.answer)])
        for pair in line.pairs:
            count[pair.matches] += 1
            given[pair.matches] += ask(course, pair.question)["from_staff"]
    print(f"given to {given[True]} of {count[True]} rewordings, and to {given[False]} of {count[False]} near misses")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("set")
    folder = parser.parse_args().set
    with site():
        twins(folder)
        near_misses()


if __name__ == "__main__":
    main()
