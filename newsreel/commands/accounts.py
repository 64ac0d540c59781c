"""Implements the commands `user` and `token`."""

import sys
from argparse import Namespace
from getpass import getpass

from django.contrib.auth.models import User

from newsreel import accounts
from newsreel.accounts import BadAccount
from newsreel.commands.progress import say


def user(arguments: Namespace) -> None:
    name, role = arguments.name, arguments.role
    if not User.objects.filter(username=name).exists():
        accounts.check_free(name)
        accounts.add_account(name, role or "", _password("Password: "))
    elif role:
        accounts.set_role(name, role)
        say(f"{name} has an account already, whose role is now {role}. Its password stays.")
    else:
        say(accounts.set_password(name, _password(f"{name} has an account already. New password: ")))
    account = accounts.account_named(name)
    print(account.username, accounts.role_of(account), sep="\t")


def _password(prompt: str) -> str:
    """Reads the password from the terminal or standard input. Other users of the machine could read an argument."""
    password = getpass(prompt) if sys.stdin.isatty() else sys.stdin.readline().rstrip("\r\n")
    if not password:
        raise BadAccount("No password was given.")
    if sys.stdin.isatty() and getpass("Again: ") != password:
        raise BadAccount("The two passwords differ.")
    return password


def token(arguments: Namespace) -> None:
    print(accounts.make_token(accounts.account_named(arguments.name), "made on the command line"))
