"""A source lists what a place holds now, and askcourse makes the course's materials follow."""

from collections.abc import Iterator

from pydantic import Field

from ragcore import Access, Options, Source, SourceItem, SourceRequest


class StarterOptions(Options):
    draft_mark: str = Field("DRAFT", min_length=1, description="A text that starts with this is kept from students.")


class StarterSource(Source):
    """One text file on the web."""

    name = "starter"
    address_help = "The address of a text file, such as https://example.edu/notes.txt."
    Options = StarterOptions

    def items(self, request: SourceRequest) -> Iterator[SourceItem]:
        # Let a SourceError through: to list nothing would say that everything was removed.
        text = request.web.request("GET", request.address).check().content
        is_draft = text.startswith(self.options.draft_mark.encode())
        # For what is costly to fetch, give a `stamp`, and as the content a function that writes it to a path.
        yield SourceItem(
            key="notes",
            name="notes.txt",
            content=text,
            url=request.address,
            access=Access(("It is marked as a draft.",)) if is_draft else Access(),
        )
