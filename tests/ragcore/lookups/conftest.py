from datetime import UTC, datetime

import pytest
import time_machine


@pytest.fixture
def ask():
    """ask(course, "…", on="2027-03-01") also checks that each quotation is in the answer."""

    def asked(course, question, on="2027-03-01", **options):
        with time_machine.travel(datetime.fromisoformat(f"{on}T12:00").replace(tzinfo=UTC)):
            answer = course.ask(question, **options)
        assert not answer["degraded"] and all(cited["quote"] in answer["answer"] for cited in answer["citations"])
        return answer | {"looked_up": "looked up" in answer["route"]["reasons"][-1]}

    return asked
