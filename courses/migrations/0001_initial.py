import uuid

import django.core.validators
import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models

import courses.models.course
import courses.models.lti


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Course",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "code",
                    models.CharField(
                        help_text="A short name, such as CS101. It matches in any letter case.",
                        max_length=100,
                        validators=[
                            django.core.validators.RegexValidator(
                                "\\A\\w[^/\\\\\\x00-\\x1f\\ud800-\\udfff]*\\Z",
                                "Start with a letter or digit, and use no slash.",
                            )
                        ],
                    ),
                ),
                ("folded_code", models.CharField(editable=False, max_length=300, unique=True)),
                ("title", models.CharField(blank=True, max_length=300)),
                (
                    "language",
                    models.CharField(
                        blank=True,
                        help_text="Such as en or de, or mul for mixed. Leave it empty to have it detected.",
                        max_length=3,
                        validators=[
                            django.core.validators.RegexValidator(
                                "\\A([a-z]{2}|mul)\\Z", "Give a two-letter code such as en or de, or mul for mixed."
                            )
                        ],
                    ),
                ),
                (
                    "time_zone",
                    models.CharField(
                        default=courses.models.course.site_time_zone,
                        help_text="Release and withdrawal times are read in this zone.",
                        max_length=64,
                        validators=[courses.models.course.validate_time_zone],
                    ),
                ),
                ("configuration", models.JSONField(default=dict, editable=False)),
                ("is_sample", models.BooleanField(default=False, editable=False)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
            ],
            options={
                "ordering": ["folded_code"],
            },
        ),
        migrations.CreateModel(
            name="LoginAttempt",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(db_index=True, max_length=32)),
                ("address", models.CharField(db_index=True, max_length=32)),
                ("created_at", models.DateTimeField(db_index=True, default=django.utils.timezone.now)),
            ],
        ),
        migrations.CreateModel(
            name="LtiKey",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("private_pem", models.TextField()),
            ],
        ),
        migrations.CreateModel(
            name="LtiNonce",
            fields=[
                ("value", models.CharField(max_length=64, primary_key=True, serialize=False)),
                ("expires_at", models.DateTimeField(db_index=True)),
            ],
        ),
        migrations.CreateModel(
            name="RoutingOutcome",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("answer_id", models.UUIDField(unique=True)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now, verbose_name="asked")),
                ("trial", models.BooleanField(default=False, help_text="Asked by staff; left out of metrics.")),
                ("student", models.CharField(blank=True, db_index=True, max_length=32)),
                ("conversation", models.CharField(blank=True, db_index=True, max_length=32)),
                ("status", models.CharField(max_length=8)),
                ("action", models.CharField(max_length=24, verbose_name="route")),
                ("cache_hit", models.CharField(blank=True, max_length=8)),
                ("degraded", models.BooleanField(default=False)),
                ("from_staff", models.BooleanField(default=False, verbose_name="approved answer")),
                ("arm", models.CharField(blank=True, max_length=32)),
                ("setup", models.CharField(blank=True, max_length=64)),
                ("query_confidence", models.FloatField()),
                ("confidence", models.FloatField(verbose_name="evidence confidence")),
                ("relevance", models.FloatField(default=0)),
                ("k", models.PositiveSmallIntegerField()),
                ("rounds", models.PositiveSmallIntegerField()),
                ("total_ms", models.FloatField(verbose_name="time (ms)")),
                ("input_tokens", models.PositiveIntegerField(default=0)),
                ("output_tokens", models.PositiveIntegerField(default=0)),
                ("usd", models.FloatField(default=0, verbose_name="cost (USD)")),
                ("retrieval_tokens", models.PositiveIntegerField(default=0)),
                ("retrieval_usd", models.FloatField(default=0)),
                ("reranking_tokens", models.PositiveIntegerField(default=0)),
                ("reranking_usd", models.FloatField(default=0)),
                ("confidence_tokens", models.PositiveIntegerField(default=0)),
                ("confidence_usd", models.FloatField(default=0)),
                ("generation_tokens", models.PositiveIntegerField(default=0)),
                ("generation_usd", models.FloatField(default=0)),
                ("context_tokens", models.PositiveIntegerField(default=0)),
                ("fixed_tokens", models.PositiveIntegerField(default=0, verbose_name="tokens in six whole passages")),
                ("saved_usd", models.FloatField(default=0)),
                (
                    "label",
                    models.CharField(
                        blank=True,
                        choices=[("right", "Right"), ("wrong", "Wrong"), ("should-refuse", "Should have refused")],
                        max_length=16,
                    ),
                ),
                (
                    "label_source",
                    models.CharField(
                        blank=True, choices=[("sample", "Drawn at random"), ("review", "Chosen by staff")], max_length=8
                    ),
                ),
                ("settled", models.BooleanField(default=False)),
                ("vote", models.BooleanField(blank=True, null=True, verbose_name="student's vote")),
                (
                    "rating",
                    models.PositiveSmallIntegerField(
                        blank=True,
                        null=True,
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(5),
                        ],
                    ),
                ),
                ("question", models.TextField(blank=True)),
            ],
            options={
                "verbose_name": "question asked",
                "verbose_name_plural": "questions asked",
            },
        ),
        migrations.CreateModel(
            name="QuestionCount",
            fields=[
                ("name", models.CharField(max_length=64, primary_key=True, serialize=False)),
                ("used", models.IntegerField()),
                ("ends", models.BigIntegerField()),
            ],
        ),
        migrations.CreateModel(
            name="Worker",
            fields=[
                ("node", models.CharField(max_length=300, primary_key=True, serialize=False)),
                ("seen_at", models.DateTimeField()),
            ],
        ),
        migrations.CreateModel(
            name="CalibrationPolicy",
            fields=[
                (
                    "course",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to="courses.course",
                    ),
                ),
                (
                    "error_percent",
                    models.FloatField(
                        default=10,
                        help_text="Of the answers that carry no caveat. A stricter target answers fewer, and needs more labels.",
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(50),
                        ],
                        verbose_name="wrong answers, at most (%)",
                    ),
                ),
                (
                    "confidence_percent",
                    models.FloatField(
                        default=90,
                        help_text="How sure you want to be that the target is kept. Labels are a sample, so it cannot be 100.",
                        validators=[
                            django.core.validators.MinValueValidator(50),
                            django.core.validators.MaxValueValidator(99.9),
                        ],
                        verbose_name="certainty (%)",
                    ),
                ),
                (
                    "automatic",
                    models.BooleanField(
                        default=True,
                        help_text="Once a day, if there are a fifth more labels or the models or components have changed.",
                        verbose_name="calibrate by itself",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Calibration",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "state",
                    models.CharField(
                        choices=[("queued", "Waiting"), ("running", "Running"), ("done", "Done"), ("failed", "Failed")],
                        db_index=True,
                        default="queued",
                        max_length=8,
                    ),
                ),
                ("step", models.CharField(blank=True, max_length=40)),
                ("done", models.PositiveIntegerField(default=0)),
                ("total", models.PositiveIntegerField(default=0)),
                ("error", models.TextField(blank=True)),
                ("created_at", models.DateTimeField(auto_now_add=True, verbose_name="started")),
                ("seen_at", models.DateTimeField(null=True, verbose_name="last sign of life")),
                ("dry_run", models.BooleanField(default=False)),
                ("scheduled", models.BooleanField(default=False)),
                ("setup", models.CharField(blank=True, max_length=64)),
                ("label_count", models.PositiveIntegerField(default=0, verbose_name="labels")),
                ("settings", models.JSONField(default=dict)),
                ("replaced", models.JSONField(default=dict)),
                ("result", models.JSONField(default=dict)),
                ("applied_at", models.DateTimeField(null=True)),
                ("undone_at", models.DateTimeField(null=True)),
                (
                    "course",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="calibrations", to="courses.course"
                    ),
                ),
            ],
            options={
                "ordering": ["-pk"],
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Archive",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=500)),
                ("file", models.FileField(blank=True, max_length=200, upload_to="")),
                ("settings", models.JSONField(default=dict)),
                ("receipts", models.JSONField(default=list)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("unpacked_at", models.DateTimeField(null=True)),
                (
                    "course",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="archives", to="courses.course"
                    ),
                ),
            ],
            options={
                "ordering": ["-created_at"],
            },
        ),
        migrations.CreateModel(
            name="ApprovedAnswer",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "release_at",
                    models.DateTimeField(
                        blank=True, help_text="Not used before this time.", null=True, verbose_name="release time"
                    ),
                ),
                (
                    "withdraw_at",
                    models.DateTimeField(
                        blank=True, help_text="Not used from this time.", null=True, verbose_name="withdrawal time"
                    ),
                ),
                ("questions", models.JSONField(default=list)),
                ("text", models.TextField(verbose_name="answer")),
                ("copied", models.BooleanField(default=False, editable=False)),
                ("updated_at", models.DateTimeField(auto_now=True, verbose_name="last changed")),
                (
                    "course",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="approved_answers",
                        to="courses.course",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="ApiKey",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=100)),
                ("prefix", models.CharField(editable=False, max_length=12, verbose_name="starts with")),
                ("hashed", models.CharField(editable=False, max_length=64, unique=True)),
                ("manage", models.BooleanField(default=False, verbose_name="may manage")),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("revoked_at", models.DateTimeField(editable=False, null=True)),
                ("courses", models.ManyToManyField(related_name="api_keys", to="courses.course")),
            ],
            options={
                "verbose_name": "API key",
            },
        ),
        migrations.CreateModel(
            name="Evaluation",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "state",
                    models.CharField(
                        choices=[("queued", "Waiting"), ("running", "Running"), ("done", "Done"), ("failed", "Failed")],
                        db_index=True,
                        default="queued",
                        max_length=8,
                    ),
                ),
                ("step", models.CharField(blank=True, max_length=40)),
                ("done", models.PositiveIntegerField(default=0)),
                ("total", models.PositiveIntegerField(default=0)),
                ("error", models.TextField(blank=True)),
                ("created_at", models.DateTimeField(auto_now_add=True, verbose_name="started")),
                ("seen_at", models.DateTimeField(null=True, verbose_name="last sign of life")),
                (
                    "questions",
                    models.CharField(
                        choices=[
                            ("labelled", "Labelled questions: those imported, and those that staff have judged"),
                            ("past", "The latest questions that students asked"),
                        ],
                        default="labelled",
                        max_length=8,
                    ),
                ),
                ("most", models.PositiveIntegerField(default=200)),
                ("changes", models.JSONField(default=dict)),
                ("result", models.JSONField(default=dict)),
                (
                    "course",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="evaluations", to="courses.course"
                    ),
                ),
            ],
            options={
                "ordering": ["-pk"],
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="IndexBuild",
            fields=[
                (
                    "state",
                    models.CharField(
                        choices=[("queued", "Waiting"), ("running", "Running"), ("done", "Done"), ("failed", "Failed")],
                        db_index=True,
                        default="queued",
                        max_length=8,
                    ),
                ),
                ("step", models.CharField(blank=True, max_length=40)),
                ("done", models.PositiveIntegerField(default=0)),
                ("total", models.PositiveIntegerField(default=0)),
                ("error", models.TextField(blank=True)),
                ("created_at", models.DateTimeField(auto_now_add=True, verbose_name="started")),
                ("seen_at", models.DateTimeField(null=True, verbose_name="last sign of life")),
                ("id", models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ("warnings", models.JSONField(default=list)),
                ("attempts", models.PositiveSmallIntegerField(default=0)),
                ("runner", models.CharField(blank=True, max_length=300)),
                ("finished_at", models.DateTimeField(null=True)),
                ("recipe", models.CharField(blank=True, max_length=64)),
                ("language", models.CharField(blank=True, max_length=3)),
                ("embedder", models.JSONField(default=dict)),
                ("embedder_labels", models.JSONField(default=dict)),
                ("model", models.TextField(blank=True, verbose_name="embedding model")),
                ("chunking", models.CharField(blank=True, max_length=64)),
                ("passage_count", models.PositiveIntegerField(default=0, verbose_name="passages")),
                ("embedded_count", models.PositiveIntegerField(default=0, verbose_name="newly embedded")),
                (
                    "course",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="builds", to="courses.course"
                    ),
                ),
            ],
            options={
                "ordering": ["-created_at"],
            },
        ),
        migrations.AddField(
            model_name="course",
            name="active_build",
            field=models.ForeignKey(
                editable=False,
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="+",
                to="courses.indexbuild",
            ),
        ),
        migrations.CreateModel(
            name="LabelledQuestion",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("key", models.CharField(max_length=64)),
                ("question", models.TextField()),
                ("material", models.TextField(blank=True)),
                ("evidence", models.JSONField(default=list)),
                (
                    "course",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="labelled_questions",
                        to="courses.course",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="LtiAccount",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("issuer", models.CharField(max_length=255)),
                ("subject", models.CharField(max_length=255)),
                (
                    "user",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="lti_account",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "verbose_name": "LTI account",
            },
        ),
        migrations.CreateModel(
            name="LtiPlatform",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(help_text="Your own name for it, such as Canvas.", max_length=100)),
                (
                    "issuer",
                    models.CharField(
                        help_text="Hosted Canvas: https://canvas.instructure.com. Moodle: the Platform ID.",
                        max_length=255,
                    ),
                ),
                ("client_id", models.CharField(max_length=255, verbose_name="client ID")),
                (
                    "deployment_ids",
                    models.TextField(
                        blank=True,
                        help_text="One a line. A launch from any other deployment is refused.",
                        verbose_name="deployment IDs",
                    ),
                ),
                (
                    "authorization_url",
                    models.URLField(
                        help_text="Hosted Canvas: https://sso.canvaslms.com/api/lti/authorize_redirect",
                        max_length=500,
                        validators=[courses.models.lti.validate_secure],
                        verbose_name="authentication request URL",
                    ),
                ),
                (
                    "key_set_url",
                    models.URLField(
                        help_text="The LMS's own keys. Hosted Canvas: https://sso.canvaslms.com/api/lti/security/jwks",
                        max_length=500,
                        validators=[courses.models.lti.validate_secure],
                        verbose_name="public key set URL",
                    ),
                ),
                (
                    "link_by_code",
                    models.BooleanField(
                        default=False,
                        help_text="A first launch joins the course here that has the same code, unless that one is linked already. Leave this off if instructors can change their course's code in the LMS: they could take over another.",
                        verbose_name="link courses by their code",
                    ),
                ),
            ],
            options={
                "verbose_name": "LTI platform",
                "constraints": [models.UniqueConstraint(fields=("issuer", "client_id"), name="one_platform_a_client")],
            },
        ),
        migrations.CreateModel(
            name="LtiCourseLink",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("deployment_id", models.CharField(max_length=255, verbose_name="deployment ID")),
                (
                    "context_id",
                    models.CharField(
                        help_text="The LMS's own id for its course.", max_length=255, verbose_name="context ID"
                    ),
                ),
                ("title", models.CharField(blank=True, max_length=300, verbose_name="title in the LMS")),
                (
                    "course",
                    models.ForeignKey(
                        help_text="Learners of the LMS course ask this course, and its teachers join this course's staff.",
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="lti_links",
                        to="courses.course",
                    ),
                ),
                (
                    "platform",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="course_links",
                        to="courses.ltiplatform",
                    ),
                ),
            ],
            options={
                "verbose_name": "LTI course link",
            },
        ),
        migrations.CreateModel(
            name="Material",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "release_at",
                    models.DateTimeField(
                        blank=True, help_text="Not used before this time.", null=True, verbose_name="release time"
                    ),
                ),
                (
                    "withdraw_at",
                    models.DateTimeField(
                        blank=True, help_text="Not used from this time.", null=True, verbose_name="withdrawal time"
                    ),
                ),
                (
                    "name",
                    models.CharField(help_text="Uploading a file of this name replaces the material.", max_length=500),
                ),
                (
                    "title",
                    models.CharField(
                        blank=True,
                        help_text="Shown in citations. If empty, the file's own title is used.",
                        max_length=300,
                    ),
                ),
                ("metadata", models.JSONField(blank=True, default=dict)),
                ("staff_only", models.BooleanField(default=False, help_text="Never used to answer students.")),
                (
                    "include_notes",
                    models.BooleanField(
                        default=False,
                        help_text="Let students see the notes under slides.",
                        verbose_name="include speaker notes",
                    ),
                ),
                ("external_id", models.CharField(blank=True, default="", max_length=255, verbose_name="id in the LMS")),
                ("origin", models.JSONField(default=dict, editable=False)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "course",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="materials", to="courses.course"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="ApprovedSource",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=500)),
                ("quote", models.TextField()),
                ("locator", models.JSONField(default=dict)),
                ("checked_version", models.BigIntegerField(null=True)),
                ("found", models.BooleanField(default=False)),
                (
                    "answer",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="sources", to="courses.approvedanswer"
                    ),
                ),
                (
                    "material",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.SET_NULL, related_name="+", to="courses.material"
                    ),
                ),
            ],
            options={
                "ordering": ["pk"],
            },
        ),
        migrations.CreateModel(
            name="MaterialVersion",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("file", models.FileField(db_index=True, max_length=200, upload_to="")),
                ("checksum", models.CharField(max_length=64)),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("pending", "Waiting to be read"),
                            ("read", "Waiting to be indexed"),
                            ("ready", "Ready"),
                            ("failed", "Failed"),
                        ],
                        default="pending",
                        max_length=8,
                    ),
                ),
                ("error", models.TextField(blank=True)),
                ("attempts", models.PositiveSmallIntegerField(default=0)),
                ("reading", models.CharField(blank=True, max_length=64)),
                ("title", models.CharField(blank=True, max_length=300)),
                ("languages", models.JSONField(default=dict)),
                ("warnings", models.JSONField(default=list)),
                ("withheld", models.JSONField(default=list)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("document", models.JSONField(null=True)),
                (
                    "material",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="versions", to="courses.material"
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="material",
            name="current",
            field=models.ForeignKey(
                editable=False,
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="+",
                to="courses.materialversion",
            ),
        ),
        migrations.CreateModel(
            name="Membership",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "role",
                    models.CharField(
                        choices=[("instructor", "Instructor"), ("assistant", "Assistant")],
                        default="instructor",
                        max_length=16,
                    ),
                ),
                (
                    "course",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="memberships", to="courses.course"
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="memberships",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "verbose_name": "staff member",
            },
        ),
        migrations.CreateModel(
            name="MonthlySpending",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("month", models.DateField()),
                ("spent", models.BigIntegerField(default=0)),
                ("refused", models.BigIntegerField(default=0)),
                (
                    "course",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="spending",
                        to="courses.course",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="OutcomeDetail",
            fields=[
                (
                    "outcome",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="detail",
                        serialize=False,
                        to="courses.routingoutcome",
                    ),
                ),
                ("model", models.CharField(blank=True, max_length=64)),
                ("sources", models.JSONField(default=list)),
                ("vector", models.BinaryField(null=True)),
                ("answer", models.TextField(blank=True)),
                ("citations", models.JSONField(default=list)),
                ("reasons", models.JSONField(default=list)),
                ("query_features", models.JSONField(default=dict)),
                ("evidence_features", models.JSONField(default=dict)),
                ("degraded", models.JSONField(default=list)),
                ("errors", models.JSONField(default=list)),
                ("comment", models.TextField(blank=True, verbose_name="student's comment")),
                ("timing_ms", models.JSONField(default=dict)),
                ("usage", models.JSONField(default=dict)),
                ("local_tokens", models.JSONField(default=dict)),
            ],
        ),
        migrations.AddField(
            model_name="routingoutcome",
            name="course",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="outcomes", to="courses.course"
            ),
        ),
        migrations.CreateModel(
            name="Passage",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("chunking", models.CharField(max_length=64)),
                ("number", models.PositiveIntegerField()),
                ("digest", models.CharField(max_length=64)),
                ("kind", models.CharField(max_length=16)),
                ("trail", models.TextField(blank=True, verbose_name="headings above")),
                ("text", models.TextField()),
                ("layout", models.JSONField()),
                (
                    "version",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="passages",
                        to="courses.materialversion",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="SplitTest",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("changes", models.JSONField(default=dict)),
                ("started_at", models.DateTimeField(default=django.utils.timezone.now, verbose_name="started")),
                ("ended_at", models.DateTimeField(null=True, verbose_name="ended")),
                ("adopted", models.BooleanField(default=False)),
                (
                    "course",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="split_tests", to="courses.course"
                    ),
                ),
            ],
            options={
                "verbose_name": "A/B test",
                "ordering": ["-pk"],
            },
        ),
        migrations.CreateModel(
            name="StaffQuestion",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("created_at", models.DateTimeField(auto_now_add=True, verbose_name="sent")),
                ("reply", models.TextField(blank=True)),
                ("replied_at", models.DateTimeField(null=True)),
                ("dismissed", models.BooleanField(default=False)),
                (
                    "outcome",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="staff_question",
                        to="courses.routingoutcome",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="CacheEntry",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("key", models.CharField(max_length=64, unique=True)),
                ("signature", models.CharField(blank=True, db_index=True, max_length=64)),
                ("is_claim", models.BooleanField(default=False)),
                ("status", models.CharField(blank=True, max_length=8)),
                ("hits", models.PositiveIntegerField(default=0)),
                ("used_at", models.DateTimeField(verbose_name="last used")),
                ("expires_at", models.DateTimeField()),
                ("question", models.TextField(blank=True)),
                ("query_confidence", models.JSONField(default=dict)),
                ("reply", models.JSONField(default=dict)),
                ("vector", models.BinaryField(null=True)),
                (
                    "course",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="cache_entries",
                        to="courses.course",
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "cache entries",
                "indexes": [
                    models.Index(fields=["course", "is_claim", "used_at"], name="cache_by_use"),
                    models.Index(fields=["course", "expires_at"], name="cache_by_expiry"),
                ],
            },
        ),
        migrations.CreateModel(
            name="ComponentFailure",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("kind", models.CharField(max_length=20)),
                ("name", models.CharField(max_length=60)),
                ("error", models.TextField()),
                ("count", models.PositiveIntegerField(default=1, verbose_name="questions affected")),
                ("last_at", models.DateTimeField(verbose_name="last seen")),
                (
                    "course",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="component_failures",
                        to="courses.course",
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "plugins",
                "constraints": [
                    models.UniqueConstraint(fields=("course", "kind", "name"), name="one_failure_a_component")
                ],
            },
        ),
        migrations.CreateModel(
            name="DailyTotals",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("start", models.DateTimeField()),
                ("sums", models.JSONField()),
                ("times_ms", models.BinaryField()),
                (
                    "course",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="daily_totals",
                        to="courses.course",
                    ),
                ),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("course", "start"), name="one_total_a_day")],
            },
        ),
        migrations.CreateModel(
            name="Embedding",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("model", models.CharField(max_length=64)),
                ("digest", models.CharField(max_length=64)),
                ("vector", models.BinaryField()),
                (
                    "course",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="embeddings",
                        to="courses.course",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("course", "model", "digest"), name="one_vector_a_text")
                ],
            },
        ),
        migrations.AddConstraint(
            model_name="indexbuild",
            constraint=models.UniqueConstraint(
                condition=models.Q(("state__in", ["queued", "running"])),
                fields=("course", "state"),
                name="one_queued_and_one_running_build",
            ),
        ),
        migrations.AddConstraint(
            model_name="labelledquestion",
            constraint=models.UniqueConstraint(fields=("course", "key"), name="one_label_a_question"),
        ),
        migrations.AddConstraint(
            model_name="ltiaccount",
            constraint=models.UniqueConstraint(fields=("issuer", "subject"), name="one_account_a_subject"),
        ),
        migrations.AddConstraint(
            model_name="lticourselink",
            constraint=models.UniqueConstraint(
                fields=("platform", "deployment_id", "context_id"), name="one_link_a_context"
            ),
        ),
        migrations.AddConstraint(
            model_name="material",
            constraint=models.UniqueConstraint(fields=("course", "name"), name="one_material_a_name"),
        ),
        migrations.AddConstraint(
            model_name="material",
            constraint=models.UniqueConstraint(
                condition=models.Q(("external_id", ""), _negated=True),
                fields=("course", "external_id"),
                name="one_material_an_id",
            ),
        ),
        migrations.AddConstraint(
            model_name="membership",
            constraint=models.UniqueConstraint(fields=("course", "user"), name="one_membership_a_course"),
        ),
        migrations.AddConstraint(
            model_name="monthlyspending",
            constraint=models.UniqueConstraint(fields=("course", "month"), name="one_spending_a_month"),
        ),
        migrations.AddIndex(
            model_name="routingoutcome",
            index=models.Index(fields=["course", "created_at", "trial", "status", "total_ms"], name="outcomes_by_time"),
        ),
        migrations.AddIndex(
            model_name="routingoutcome",
            index=models.Index(fields=["course", "answer_id"], name="outcomes_in_random_order"),
        ),
        migrations.AddIndex(
            model_name="routingoutcome",
            index=models.Index(
                condition=models.Q(("label_source", "sample")), fields=["course", "created_at"], name="outcomes_sampled"
            ),
        ),
        migrations.AddIndex(
            model_name="routingoutcome",
            index=models.Index(
                condition=models.Q(("label__gt", "")),
                fields=["course", "created_at", "trial", "label"],
                name="outcomes_labelled",
            ),
        ),
        migrations.AddIndex(
            model_name="routingoutcome",
            index=models.Index(
                condition=models.Q(("rating__isnull", False)),
                fields=["course", "created_at", "trial", "rating"],
                name="outcomes_rated",
            ),
        ),
        migrations.AddConstraint(
            model_name="passage",
            constraint=models.UniqueConstraint(fields=("version", "chunking", "number"), name="one_passage_a_place"),
        ),
        migrations.AddConstraint(
            model_name="splittest",
            constraint=models.UniqueConstraint(
                condition=models.Q(("ended_at", None)), fields=("course",), name="one_running_split_test"
            ),
        ),
    ]
