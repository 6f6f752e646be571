"""django-q2's ORM broker, with a round of housekeeping that goes on while every worker is busy."""

import math
import time

from django.db import close_old_connections
from django_q.brokers.orm import ORM

from courses.services.index import build_queue
from courses.services.metrics import totals
from courses.services.privacy import erasure
from courses.services.quality import calibrations
from courses.services.sources import syncing
from courses.worker import health, jobs
from courses.worker.sweeping import SWEEP_SECONDS, sweep_indexes

ROUND_SECONDS = 10
MODEL_CHECK_SECONDS = 60


class WatchfulBroker(ORM):
    _last_round = _last_model_check = _last_sweep = -math.inf

    def set_stat(self, key: str, value: str, timeout: int) -> None:
        """The cluster's guard calls this twice a second, and logs whatever it raises."""
        if time.monotonic() - self._last_round < ROUND_SECONDS:
            return
        self._last_round = time.monotonic()
        close_old_connections()
        health.note_worker()
        jobs.recover_stale()
        calibrations.ensure_schedule()
        erasure.ensure_schedule()
        totals.ensure_schedule()
        syncing.ensure_schedule()
        if not self.queue_size():
            build_queue.request_forgotten()
            jobs.nudge_waiting()
        if time.monotonic() - self._last_model_check >= MODEL_CHECK_SECONDS:
            self._last_model_check = time.monotonic()
            build_queue.request_for_changed_embedders()
        if time.monotonic() - self._last_sweep >= SWEEP_SECONDS:
            self._last_sweep = time.monotonic()
            sweep_indexes()
