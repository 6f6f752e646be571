"""Prompt tokens, cost and time of written answers: adaptive k against six whole passages.

    .ci/chat-server .venv/bin/python -m tests.benchmarks.answers.language_model SET... [--questions 20]

With --provider NAME it calls one of ASKCOURSE_PROVIDERS instead, at that provider's prices. The test server is given
the site's default prices. Tokens are the server's own count. Means are over the questions that both ways answer.
"""

import argparse
import os
import shlex
import statistics

from tests.benchmarks.site import answers, site
from training.question_sets import read_set

WAYS = {"adaptive k": "context.adaptive=true", "six passages": "context.adaptive=false"}


def offer_test_server():
    if "CHAT_SERVER_URL" not in os.environ:
        raise SystemExit("Run this through .ci/chat-server, or name a --provider.")
    fields = {"url": os.environ["CHAT_SERVER_URL"], "model": os.environ["CHAT_SERVER_MODEL"], "local": "true"}
    fields |= {"timeout": 600, "context": 8192, "price_input": 0.01, "price_output": 0.03}
    os.environ["ASKCOURSE_PROVIDERS"] = shlex.join(f"test.{name}={value}" for name, value in fields.items())
    return "test"


def figures(answer):
    usage, timing = answer.usage["generation"], answer.trace.timing_ms()
    return {
        "k": len(answer.reply.context),
        "prompt tokens": usage.input_tokens,
        "reply tokens": usage.output_tokens,
        "$ a 1,000": 1000 * usage.usd,
        "seconds": timing["total"] / 1000,
        "share written": float(any(step.get("sentences") for step in answer.trace.steps)),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("sets", nargs="+", metavar="SET", help="The folder of a labelled question set.")
    parser.add_argument("--questions", type=int, default=20, help="The first so many of each set.")
    parser.add_argument("--most-tokens", type=int, default=48, help="In a reply.")
    parser.add_argument("--provider")
    parser.add_argument("--home", help="A data folder to keep the indexes in.")
    arguments = parser.parse_args()
    settings = ["generator=openai-compatible", f"generator.most_tokens={arguments.most_tokens}"]
    settings += [f"llm.provider={arguments.provider or offer_test_server()}", "llm.question_tokens=8000"]
    questions = [question for folder in arguments.sets for question in read_set(folder, stop=arguments.questions)]
    with site(arguments.home):
        runs = [list(answers(questions, [*settings, setting])) for setting in WAYS.values()]
    pairs = [pair for pair in zip(*runs, strict=True) if all("generation" in answer.usage for answer in pair)]
    if not pairs:
        raise SystemExit("Every question was refused. Ask more of them.")
    rows = [[figures(answer) for answer in way] for way in zip(*pairs, strict=True)]
    print(f"Answered both ways: {len(pairs)} of {len(questions)}\n")
    print(f"{'mean':14}{''.join(f'{way:>14}' for way in WAYS)}")
    for name in rows[0][0]:
        print(f"{name:14}{''.join(f'{statistics.fmean(row[name] for row in way):14.2f}' for way in rows)}")


if __name__ == "__main__":
    main()
