"""Colleagues who share a project."""

from django.test import Client

from evalsvc.core.projects.members import set_role
from tests.support.api import Api
from tests.support.factories import UserFactory


def colleague(of, role, scope="full"):
    user = UserFactory()
    set_role(of.project, user, role)
    return Api(user, scope, of.project)


def signed_in(user):
    client = Client()
    client.force_login(user, "django.contrib.auth.backends.ModelBackend")
    return client
