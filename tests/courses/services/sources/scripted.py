"""Sources that list whatever a test tells them to. They make no request."""

from courses import access
from ragcore import OAuthSource, Source, SourceItem

TOKEN = "t0ken-of-the-teacher"
ADDRESS = "https://lms.example/courses/1"


class Lms:
    def __init__(self):
        self.items, self.fetched, self.secrets, self.revoked, self.then = {}, [], [], [], lambda request: None

    def put(self, key, text, name=None, error=None, **more):
        def write(path):
            self.fetched.append(key)
            if error:
                raise error
            path.write_text(text)

        self.items[key] = SourceItem(key, name or f"{key}.md", write, text, **more)


class Scripted(Source):
    name, token_help, expires = "scripted", "Any will do.", True

    def items(self, request):
        self.lms.secrets.append(request.secret)
        yield from self.lms.items.values()
        self.lms.then(request)


class SignedIn(Scripted, OAuthSource):
    name = "signed-in"

    def authorization_url(self, request):
        return f"https://lms.example/auth?client={request.developer_key.client_id}&state={request.state}"

    def exchange(self, request):
        return f"refresh-for-{request.code}"

    def revoke(self, request):
        self.lms.revoked.append(request.secret)


def visible(course):
    return sorted(access.visible_materials(access.STUDENT).filter(course=course).values_list("name", flat=True))
