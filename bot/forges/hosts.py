"""The forges that the environment names, and what an address points at. A token goes only to its own host."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple, TypeVar
from urllib.parse import urlsplit

from pydantic import ValidationError
from pydantic_settings import BaseSettings, SettingsConfigDict

from bot.errors import InputError

Kind = Literal["github", "gitcode", "gitea"]
KINDS: tuple[Kind, ...] = ("github", "gitcode", "gitea")
REPOSITORY_NAME = r"(?!\.+/)[A-Za-z0-9_.-]{1,100}/(?!\.+(?:/|$))[A-Za-z0-9_.-]{1,100}"

_API_PATHS: dict[Kind, str] = {"github": "/api/v3", "gitcode": "/api/v5", "gitea": "/api/v1"}
# The first site of a kind is the one that its token goes to when no URL is set.
_PUBLIC_SITES: dict[str, tuple[Kind, str]] = {
    "https://github.com": ("github", "https://api.github.com"),
    "https://gitcode.com": ("gitcode", "https://api.gitcode.com/api/v5"),
    "https://atomgit.com": ("gitcode", "https://api.atomgit.com/api/v5"),
}
_PAGE = re.compile(
    rf"/({REPOSITORY_NAME}?)(?:\.git)?(?:(?:/-)?/(pulls?|merge_requests|issues)/(\d{{1,9}})(?:/.*)?)?", re.IGNORECASE
)


class Environment(BaseSettings):
    """Settings from `OPCRITIC_*` variables."""

    model_config = SettingsConfigDict(env_prefix="OPCRITIC_", env_ignore_empty=True, str_strip_whitespace=True)


_Settings = TypeVar("_Settings", bound=Environment)


def from_environment(settings: type[_Settings], group: str = "") -> _Settings:
    prefix = f"OPCRITIC_{group.upper()}_" if group else "OPCRITIC_"
    try:
        return settings(_env_prefix=prefix)  # type: ignore[call-arg]
    except ValidationError as error:
        first = error.errors()[0]
        cause = "is not set" if first["type"] == "missing" else f"is not valid: {first['msg']}"
        # Not chained: pydantic's own message shows the value, which may be a secret.
        raise InputError(f"{prefix}{str(first['loc'][0]).upper()} {cause}") from None


class _HostSettings(Environment):
    url: str = ""
    token: str = ""
    app_id: str = ""
    app_key_file: Path | None = None


@dataclass(frozen=True)
class App:
    id: str
    private_key: str = field(repr=False)


@dataclass(frozen=True)
class Host:
    kind: Kind
    web_url: str
    api_url: str
    token: str = field(default="", repr=False)
    app: App | None = None

    @property
    def name(self) -> str:
        return urlsplit(self.web_url).netloc

    @property
    def authenticated(self) -> bool:
        return bool(self.token or self.app)

    @property
    def token_variable(self) -> str:
        return f"OPCRITIC_{self.kind.upper()}_TOKEN"


class Address(NamedTuple):
    host: Host
    repository: str
    page: Literal["repository", "pull request", "issue"]
    number: int = 0


def configured_hosts() -> list[Host]:
    return [host for kind in KINDS if (host := _configured_host(kind))]


def locate(url: str) -> Address:
    """The repository, pull request or issue at an address as copied from a browser."""
    page = _normalised(url, "the address")
    public = [Host(kind, site, api) for site, (kind, api) in _PUBLIC_SITES.items()]
    for host in [*configured_hosts(), *public]:
        if not page.startswith(f"{host.web_url}/"):
            continue
        match = _PAGE.fullmatch(page.removeprefix(host.web_url))
        if match is None:
            raise InputError(f"{page} is not the address of a repository, a pull request or an issue")
        repository, section, number = match.groups()
        if section is None:
            return Address(host, repository, "repository")
        return Address(host, repository, "issue" if section.lower() == "issues" else "pull request", int(number))
    site = "://".join(urlsplit(page)[:2])
    raise InputError(
        f"{site} is not a configured forge: set OPCRITIC_GITEA_URL, OPCRITIC_GITHUB_URL or OPCRITIC_GITCODE_URL to it"
    )


def _configured_host(kind: Kind) -> Host | None:
    settings, prefix = from_environment(_HostSettings, kind), f"OPCRITIC_{kind.upper()}"
    if not (settings.url or settings.token or settings.app_id):
        return None
    if not re.fullmatch(r"[!-~]*", settings.token):
        raise InputError(f"{prefix}_TOKEN holds a space or a character that no token has")
    url = settings.url or next((site for site, (its_kind, _) in _PUBLIC_SITES.items() if its_kind == kind), "")
    if not url:
        raise InputError(f"{prefix}_URL is not set, so there is no host to send {prefix}_TOKEN to")
    # People give the address of the site or of its API.
    url = _normalised(url, f"{prefix}_URL").removesuffix(_API_PATHS[kind])
    if (site := url.replace("://api.", "://", 1)) in _PUBLIC_SITES:
        url, api_url = site, _PUBLIC_SITES[site][1]
    else:
        api_url = url + _API_PATHS[kind]
    return Host(kind, url, api_url, settings.token, _app(settings) if kind == "github" and settings.app_id else None)


def _app(settings: _HostSettings) -> App:
    if settings.app_key_file is None:
        raise InputError("OPCRITIC_GITHUB_APP_ID is set, but OPCRITIC_GITHUB_APP_KEY_FILE is not")
    try:
        return App(settings.app_id, settings.app_key_file.read_text("utf-8-sig", "replace"))
    except OSError as error:
        raise InputError(f"OPCRITIC_GITHUB_APP_KEY_FILE cannot be read: {error.strerror}") from error


def _normalised(url: str, name: str) -> str:
    """Without credentials, default port, query, fragment or a last slash."""
    try:
        parts = urlsplit(url.strip())
        port = parts.port
    except ValueError as error:
        raise InputError(f"{name} is not a valid URL") from error
    if parts.scheme not in ("http", "https") or not parts.hostname:
        raise InputError(f"{name} must start with https:// or http://")
    authority = parts.netloc.rpartition("@")[2].lower()
    if port == (443 if parts.scheme == "https" else 80):
        authority = authority.rpartition(":")[0]
    site = f"{parts.scheme}://{authority}"
    if (bare := site.replace("://www.", "://", 1)) in _PUBLIC_SITES:
        site = bare
    return site + parts.path.rstrip("/")
