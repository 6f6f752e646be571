from tests.api.browsing import browser, tab  # noqa: F401
from tests.courses.admin.test_own_courses import addresses, secret  # noqa: F401

SIDEWAYS = """() => [document.documentElement, ...document.querySelectorAll(".results, .report, .plugins")]
    .some((part) => part.scrollWidth > part.clientWidth + 1)"""


def test_no_list_scrolls_sideways(secret, admin_client, live_server, tab):  # noqa: F811
    secret.materials.filter(name__endswith=".md").update(name=f"{'week_three_' * 9}.md")
    tab.context.add_cookies(
        [{"name": c.key, "value": c.value, "url": live_server.url} for c in admin_client.cookies.values()]
    )
    tab.set_viewport_size({"width": 375, "height": 700})
    lists = [address for address, _, _ in addresses() if b"<table" in admin_client.get(address).getvalue()]

    too_wide = []
    for address in lists:
        tab.goto(live_server.url + address)
        too_wide += [address] if tab.evaluate(SIDEWAYS) else []

    assert len(lists) > 10 and not too_wide
