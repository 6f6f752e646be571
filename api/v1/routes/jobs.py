"""Work that the worker does: start it, and poll it until its state is done or failed."""

from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from api.v1 import examples
from api.v1.list_filters import CreatedFilter
from api.v1.routes.base import Route, found
from api.v1.serializers import Body, Flag, valid
from courses import models
from courses.services.index import build_queue
from courses.services.quality import calibrations, findings
from ragcore.calibration.thresholds import Finding

_TAGS = ["Builds and calibrations"]


class _Job(serializers.Serializer):
    state = serializers.ChoiceField(models.IndexBuild.State.values)
    step = serializers.CharField(help_text="What it is doing, in words.")
    done = serializers.IntegerField(help_text="Of this step's `total`.")
    total = serializers.IntegerField()
    error = serializers.CharField(help_text="Why it failed.")
    created_at = serializers.DateTimeField()


class Build(_Job):
    id = serializers.UUIDField()
    finished_at = serializers.DateTimeField(allow_null=True)
    warnings = serializers.ListField(child=serializers.CharField())
    passage_count = serializers.IntegerField()


class Calibration(_Job):
    id = serializers.IntegerField()
    dry_run = serializers.BooleanField()
    label_count = serializers.IntegerField()
    finding = serializers.SerializerMethodField(help_text="Null until it is done.")
    summary = serializers.SerializerMethodField(help_text="What it found, in words.")
    settings = serializers.DictField(help_text="The thresholds that it chose, by name.")
    applied_at = serializers.DateTimeField(allow_null=True)
    undone_at = serializers.DateTimeField(allow_null=True)

    @extend_schema_field({"type": ["string", "null"], "enum": [*(finding.value for finding in Finding), None]})
    def get_finding(self, job: models.Calibration) -> str | None:
        return job.result.get("finding")

    def get_summary(self, job: models.Calibration) -> str:
        return findings.in_words(job) if job.state == job.State.DONE else ""


class CalibrationBody(Body):
    dry_run = Flag(default=False, help_text="Report what it would set, and change nothing.")


class JobFilter(CreatedFilter):
    state = serializers.ChoiceField(models.IndexBuild.State.values)


class Builds(Route):
    @extend_schema(
        "listBuilds", summary="List the latest builds", tags=_TAGS, parameters=[JobFilter], responses=Build(many=True)
    )
    def get(self, request: Request, code: str) -> Response:
        return self.paged(self.course.builds.all(), Build, JobFilter)

    @extend_schema(
        "startBuild",
        summary="Start a build",
        description="Uploads start one by themselves, so this is for trying again after a failure. "
        "If one is waiting, you get that one. The old index answers meanwhile.",
        tags=_TAGS,
        request=None,
        responses={202: Build},
    )
    def post(self, request: Request, code: str) -> Response:
        return Response(Build(build_queue.request_build(self.course)).data, status=202)


class OneBuild(Route):
    id_is_uuid = True

    @extend_schema("getBuild", summary="Poll a build", tags=_TAGS, responses=Build)
    def get(self, request: Request, code: str, id: str) -> Response:
        return Response(Build(found(self.course.builds.filter(pk=id), "build")).data)


class Calibrations(Route):
    @extend_schema(
        "listCalibrations",
        summary="List calibrations",
        tags=_TAGS,
        parameters=[JobFilter],
        responses=Calibration(many=True),
    )
    def get(self, request: Request, code: str) -> Response:
        return self.paged(self.course.calibrations.all(), Calibration, JobFilter)

    @extend_schema(
        "startCalibration",
        summary="Start a calibration",
        description="Fits the course's thresholds to the staff's labels. If one is under way, you get that one.",
        tags=_TAGS,
        request=CalibrationBody,
        responses={202: Calibration},
        examples=examples.CALIBRATION,
    )
    def post(self, request: Request, code: str) -> Response:
        job = calibrations.request(self.course, **valid(CalibrationBody, request.data))
        return Response(Calibration(job).data, status=202)


class OneCalibration(Route):
    @extend_schema("getCalibration", summary="Poll a calibration", tags=_TAGS, responses=Calibration)
    def get(self, request: Request, code: str, id: str) -> Response:
        return Response(Calibration(found(self.course.calibrations.filter(pk=int(id)), "calibration")).data)
