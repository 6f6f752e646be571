"""Canvas's side of OAuth2. The refresh token is what is stored: it stays the same, and buys an hour at a time."""

from urllib.parse import urlencode, urljoin

from plugins.sources.canvas.records import Tokens
from plugins.sources.lms import parsed
from ragcore import DeveloperKey, OAuthRequest, SourceError, SourceRequest, WebClient

_COURSE = "courses/:course_id"
_API_SCOPES = tuple(
    f"url:GET|/api/v1/{path}"
    for path in (
        "courses/:id",
        f"{_COURSE}/settings",
        f"{_COURSE}/sections",
        "accounts/:account_id/terms/:id",
        f"{_COURSE}/tabs",
        f"{_COURSE}/modules",
        f"{_COURSE}/modules/:module_id/items",
        f"{_COURSE}/modules/:context_module_id/date_details",
        f"{_COURSE}/pages",
        f"{_COURSE}/pages/:url_or_id/date_details",
        f"{_COURSE}/assignments",
        f"{_COURSE}/assignments/:assignment_id/date_details",
        f"{_COURSE}/folders",
        f"{_COURSE}/files",
        f"{_COURSE}/files/:attachment_id/date_details",
        "announcements",
        "calendar_events",
    )
)
SCOPES = (*_API_SCOPES, "url:GET|/files/:file_id/download")
_TOKEN_PATH = "/login/oauth2/token"
_REFRESH = "refresh:"  # tells it from an access token that was given on the command line
RECONNECT = "Canvas no longer accepts the connection. Connect to Canvas again."


def authorization_url(request: OAuthRequest) -> str:
    query = {
        "client_id": request.developer_key.client_id,
        "response_type": "code",
        "redirect_uri": request.redirect_uri,
        "state": request.state,
        "scope": " ".join(SCOPES),
    }
    return urljoin(request.address, f"/login/oauth2/auth?{urlencode(query)}")


def exchange(request: OAuthRequest) -> str:
    grant = {"grant_type": "authorization_code", "code": request.code, "redirect_uri": request.redirect_uri}
    tokens = _tokens(request.web, request.address, request.developer_key, grant)
    if not tokens.refresh_token:
        raise SourceError("Canvas gave no refresh token. Ask the operator to check the developer key.", permanent=True)
    return _REFRESH + tokens.refresh_token


def can_refresh(request: SourceRequest) -> bool:
    return request.secret.startswith(_REFRESH)


def access_token(request: SourceRequest) -> str:
    if not request.secret:
        raise SourceError("Canvas is not connected yet. Connect it on the course's Sources page.", permanent=True)
    if not can_refresh(request):
        return request.secret
    if not request.developer_key:
        raise SourceError("There is no developer key for this Canvas any more. Tell the operator.", permanent=True)
    grant = {"grant_type": "refresh_token", "refresh_token": request.secret.removeprefix(_REFRESH)}
    return _tokens(request.web, request.address, request.developer_key, grant).access_token


def revoke(request: SourceRequest) -> None:
    """A token that its owner made by hand may have other uses, and is left alone."""
    if can_refresh(request):
        headers = {"Authorization": f"Bearer {access_token(request)}"}
        request.web.request("DELETE", urljoin(request.address, _TOKEN_PATH), headers=headers).check()


def _tokens(web: WebClient, address: str, key: DeveloperKey, grant: dict[str, str]) -> Tokens:
    client = {"client_id": key.client_id, "client_secret": key.client_secret}
    response = web.request("POST", urljoin(address, _TOKEN_PATH), data=grant | client)
    if response.status in (400, 401):
        if b"invalid_client" in response.content:
            raise SourceError("Canvas refuses the developer key. Ask the operator to check it.", permanent=True)
        raise SourceError(RECONNECT, permanent=True)
    return parsed(Tokens, response.check().json(), "Canvas's token")
