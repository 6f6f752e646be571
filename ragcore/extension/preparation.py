"""Gets models ready. That can take minutes, so a process that serves students does it in the background."""

import logging
import threading
from collections.abc import Iterable

from ragcore.errors import Unavailable
from ragcore.extension.component import Model

logger = logging.getLogger(__name__)

students_are_waiting = threading.Event()  # set for the life of a web process
_under_way: dict[tuple[str, str], threading.Thread] = {}
_failures: dict[tuple[str, str], str] = {}
_lock = threading.Lock()


def prepare(models: Iterable[Model]) -> None:
    """A failure is only logged: the model's own stage fails when a question comes."""
    for model in models:
        try:
            model.prepare()
            _failures.pop(_key(model), None)
        except Exception as error:
            _failures[_key(model)] = str(error)
            logger.warning("The %s model cannot be prepared: %s", model.role, error)


def prepare_in_background(model: Model) -> None:
    with _lock:
        key = _key(model)
        if key not in _under_way or not _under_way[key].is_alive():
            _under_way[key] = threading.Thread(target=prepare, args=[[model]], daemon=True)
            _under_way[key].start()


def refuse_to_wait_for(models: Iterable[Model]) -> None:
    if missing := [model for model in models if not model.is_ready]:
        for model in missing:
            prepare_in_background(model)
        raise Unavailable(_failures.get(_key(missing[0]), f"The model {missing[0].name} is still being prepared."))


def _key(model: Model) -> tuple[str, str]:
    return model.role, model.name
