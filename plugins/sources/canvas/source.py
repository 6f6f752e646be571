"""The `canvas` source."""

import re

from plugins.sources.canvas import oauth
from plugins.sources.canvas.listing import Listing
from ragcore import InvalidInput, OAuthRequest, OAuthSource, SourceItem, SourceRequest


class CanvasSource(OAuthSource):
    """A Canvas course's syllabus, pages, files, modules, assignments, announcements and events."""

    name = "canvas"
    label = "Canvas"
    address_help = "The address of the course's home page, such as https://canvas.example.edu/courses/123."
    token_help = "An access token of your own, from Account › Settings in Canvas. Other teachers connect in the admin."
    expires = True

    def checked_address(self, request: SourceRequest) -> str:
        match = re.match(r"(https?://[^/?]+)(?:/api/v1)?/courses/([0-9]+)(?:$|[/?])", super().checked_address(request))
        if not match:
            raise InvalidInput(f"That is not a Canvas course. Give t{self.address_help[1:]}")
        return f"{match[1].lower()}/courses/{match[2]}"

    def items(self, request: SourceRequest) -> list[SourceItem]:
        return Listing(request).items()

    def authorization_url(self, request: OAuthRequest) -> str:
        return oauth.authorization_url(request)

    def exchange(self, request: OAuthRequest) -> str:
        return oauth.exchange(request)

    def revoke(self, request: SourceRequest) -> None:
        oauth.revoke(request)
