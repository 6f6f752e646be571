"""The admin. Its classes hold no logic: they show, and call courses.services."""

from django.contrib import admin

from courses.admin.models import course, deliveries, keys, lti, material, outcomes, records
from courses.admin.pages import plugins
from courses.admin.pages.access import signin

__all__ = ["course", "deliveries", "keys", "lti", "material", "outcomes", "plugins", "records"]

admin.site.site_header = admin.site.site_title = "askcourse"
admin.site.index_title = "Your courses"
admin.site.site_url = None
admin.site.index_template = "admin/courses/home.html"
admin.site.login_form = signin.LimitedLoginForm
