"""The `askcourse` command."""

import errno
import gc
import io
import os
import sys

from django.core.exceptions import ImproperlyConfigured
from django.core.management import CommandError, execute_from_command_line
from django.db import DatabaseError, InterfaceError

INTERRUPTED = 130


def main() -> None:
    gc.set_threshold(50_000)  # imports and indexes are many objects and no garbage; by default it looks every 700
    # Not setdefault: a shell that was set up for another Django project must not redirect this one.
    os.environ["DJANGO_SETTINGS_MODULE"] = "api.settings"
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # its threads spin, on the cores that the models need
    if sys.argv[1:2] in (["serve"], ["qcluster"]) and not sys.stderr.isatty():
        os.environ.setdefault("ASKCOURSE_LOG_FORMAT", "json")  # a service's log is read by programs
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a terminal may lack a character of a course's text
    try:
        # Django would swallow a wrong setting here and report an unknown command.
        import api.settings  # noqa: F401

        execute_from_command_line(["askcourse", *sys.argv[1:]])
    except (CommandError, ImproperlyConfigured) as error:
        sys.exit(_one_line(error))
    except (DatabaseError, InterfaceError) as error:
        advice = "If it is new or askcourse was upgraded, run `askcourse migrate`."
        sys.exit(_unwritable_home() or f"The database cannot be used ({_one_line(error)}). {advice}")
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)
    except BrokenPipeError:  # the reader of our output, such as `head`, has had enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)
    except OSError as error:
        if error.errno not in (errno.EACCES, errno.EPERM, errno.EROFS, errno.ENOSPC):
            raise
        sys.exit(_unwritable_home() or f"{error.filename or 'A file'} cannot be used ({error.strerror}).")
    finally:
        gc.freeze()  # or leaving would take a quarter of a second, to free what the system takes back anyway


def _unwritable_home() -> str:
    from api.settings import ASKCOURSE_HOME

    if os.access(ASKCOURSE_HOME, os.W_OK):
        return ""
    return f"The data folder {ASKCOURSE_HOME} is read-only for this user. Make it writable, or set ASKCOURSE_HOME."


def _one_line(error: Exception) -> str:
    return " ".join(str(error).split())
