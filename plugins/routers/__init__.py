from plugins.routers.threshold import ThresholdRouter
from ragcore import Router, hookimpl


@hookimpl
def register_routers() -> list[type[Router]]:
    return [ThresholdRouter]
