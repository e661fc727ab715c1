"""The secrets that `key`, `user` and `--demo` print."""

import pytest

from evalsvc.cli import accounts as commands
from evalsvc.cli.demo import account as demo_account
from evalsvc.cli.errors import CommandError
from evalsvc.core import accounts
from tests.support.factories import UserFactory


@pytest.mark.parametrize("command", [commands.create_key, commands.create_user])
def test_a_deactivated_user_gets_no_secret(db, command, capsys):
    user = UserFactory(is_active=False)

    with pytest.raises(CommandError, match="deactivated"):
        command(user.username)

    assert capsys.readouterr().out == ""


def test_the_list_of_keys_ends_with_the_last_use(api, capsys):
    commands.list_keys()
    api.get("/tracks")
    commands.list_keys()

    before, after = (line.split("\t")[-1] for line in capsys.readouterr().out.splitlines())
    assert (before, after) == ("-", f"{api.user.keys.get().last_used_at:%Y-%m-%dT%H:%MZ}")


def test_the_demo_keeps_its_key_until_it_is_revoked(db):
    user = accounts.ensure_user("demo")
    first = demo_account.key_of(user)

    assert (demo_account.key_of(user), user.keys.count()) == (first, 1)
    accounts.revoke_keys(user.keys.all())
    assert accounts.find_valid_key(demo_account.key_of(user)).owner == user
    assert accounts.find_valid_key(first) is None


def test_the_demo_keeps_its_password_and_leaves_a_chosen_one_alone(db):
    user = accounts.ensure_user("demo")
    first = demo_account.password_of(user)

    assert user.check_password(first)
    assert demo_account.password_of(accounts.ensure_user("demo")) == first
    accounts.reset_password(user, "seven ferries at dawn")
    assert demo_account.password_of(user) is None
    assert accounts.ensure_user("demo").check_password("seven ferries at dawn")
