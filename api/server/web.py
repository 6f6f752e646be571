"""gunicorn, as `serve` runs it: python -m api.server.web OPTIONS"""

from gunicorn.app.wsgiapp import WSGIApplication


class _Application(WSGIApplication):
    def chdir(self) -> None:
        """gunicorn would put the current folder first on the import path, and run any courses.py that lies there."""


if __name__ == "__main__":
    _Application().run()
