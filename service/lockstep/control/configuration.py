"""The settings file of `lockstep control`, and its secrets."""

import os
import re
import ssl
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from marshmallow import ValidationError, fields, validate

from lockstep.control.rules.vehicle import Profile
from lockstep.control.vda.envelopes import VERSIONS
from lockstep.errors import InputError, InvalidField, InvalidFile, quoted
from lockstep.files.disk import file_of, files_of
from lockstep.files.layouts import read_layout
from lockstep.formats.layouts import LayoutReading
from lockstep.formats.strict_json import read_json_file
from lockstep.formats.text import File
from lockstep.model.dispatches import MAX_VEHICLES, DispatchCall, Vehicle
from lockstep.model.ids import MAX_ID_LENGTH
from lockstep.model.layouts import Layout
from lockstep.schemas.base import Choice, Flag, Items, Number, Part, Strict, Text, Whole, load
from lockstep.schemas.dispatch import TraitsSchema
from lockstep.schemas.survey import TypeBatterySchema
from lockstep.settings import Settings

_NAME = re.compile(r"[^/+#\x00-\x1f]+/[^/+#\x00-\x1f]+")
_TOPIC = validate.Regexp(r"[^+#\x00-\x1f]*[^/+#\x00-\x1f]\Z", error="must be a topic's first part")
_URL = validate.Regexp(r"https?://[^\s@/]+(/\S*)?\Z", error="must be like http://HOST:PORT")
_BIND = validate.Regexp(r"\S+:\d{1,5}\Z", error="must be HOST:PORT, such as 127.0.0.1:8100")


@dataclass(frozen=True)
class Configuration:
    site: LayoutReading
    vehicles: Mapping[str, Profile]
    store: Path
    broker: str = "127.0.0.1"
    port: int = 1883
    tls: ssl.SSLContext | None = None
    prefix: str | None = None
    zone_prefix: str = "lockstep/zones"
    lockstep: str | None = None
    bind: str = "127.0.0.1:8100"
    orders: Path | None = None
    memory: Path | None = None
    lookahead: float = 2
    time_limit_ms: int | None = None
    deviation: float = 0.1
    tolerance: float = 0.2
    silence: float = 35  # the standard lets a vehicle be quiet for 30 seconds
    username: str | None = field(default=None, repr=False)
    password: str | None = field(default=None, repr=False)
    service_key: str | None = field(default=None, repr=False)

    @property
    def layout(self) -> Layout:
        return self.site.layout


class _ProfileSchema(TraitsSchema):
    battery = Part(TypeBatterySchema)
    avoid = Items(Text())
    version = Choice((*VERSIONS, *(f"{each}.0" for each in VERSIONS)))
    prefix = Text(validate=_TOPIC)

    model = Profile


class _Profiles(fields.Field[dict[str, Profile]]):
    def _deserialize(self, value: Any, attr: str | None, data: Any, **_: Any) -> dict[str, Profile]:
        if not (isinstance(value, dict) and 0 < len(value) <= MAX_VEHICLES):
            raise ValidationError(f"must be an object with from 1 to {MAX_VEHICLES:,} vehicles")
        profiles = {}
        for name, given in value.items():
            if not _NAME.fullmatch(name) or len(name) > MAX_ID_LENGTH:
                raise ValidationError(f"has {quoted(name)}, which is not MANUFACTURER/SERIAL")
            try:
                profile = _ProfileSchema().load(given)
            except ValidationError as error:
                raise ValidationError({name: error.messages}) from None
            profiles[name] = profile._replace(version=profile.version and profile.version[:3])
        return profiles


class _FileSchema(Strict):
    layout = Text(required=True)
    fleet = Text()
    cell_size = Number(0, 1_000, above=True)
    vehicles = _Profiles(required=True, error_messages={"null": "is missing"})
    store = Text()
    broker = Text(validate=validate.Length(1, error="must be a host's name or address"))
    port = Whole(1, 65_535)
    tls = Flag()
    ca_file = Text()
    cert_file = Text()
    key_file = Text()
    prefix = Text(validate=_TOPIC)
    zone_prefix = Text(validate=_TOPIC)
    lockstep = Text(validate=_URL)
    bind = Text(validate=_BIND)
    orders = Text()
    memory = Text()
    lookahead = Number(0, 3_600)
    time_limit_ms = Whole(1, 10_000)
    deviation = Number(0, 10)
    tolerance = Number(0, 10, above=True)
    silence = Number(0, 3_600, above=True)


def read_configuration(file: File, limits: Settings) -> Configuration:
    """Raises InputError."""
    given = load(_FileSchema(), read_json_file(file, limits), limits)
    site = _site_in(given, limits)
    _check_vehicles(given["vehicles"], site.layout)
    paths = {key: Path(given.pop(key)) for key in ("store", "orders", "memory") if key in given}
    beside = paths.get("memory") or Path(file.name or "control")
    paths.setdefault("store", beside.with_suffix(".sqlite3"))
    if tls := _tls_in(given):
        given.setdefault("port", 8883)
    given.setdefault("tolerance", max(Configuration.tolerance, 2 * given.get("deviation", 0)))
    if given["tolerance"] < given.get("deviation", Configuration.deviation):
        raise InvalidField("tolerance must be at least as large as deviation", "/tolerance")
    return Configuration(
        site=site,
        tls=tls,
        username=os.environ.get("LOCKSTEP_BROKER_USERNAME") or None,
        password=os.environ.get("LOCKSTEP_BROKER_PASSWORD") or None,
        service_key=os.environ.get("LOCKSTEP_SERVICE_KEY", "").strip() or None,
        **given | paths,
    )


def _site_in(given: dict[str, Any], limits: Settings) -> LayoutReading:
    path = Path(given.pop("layout"))
    try:
        with path.open("rb") as stream:
            file = file_of(stream, limits)
        files = files_of(file, None, None, given.pop("cell_size", None))
        return read_layout(files, given.pop("fleet", None), limits)
    except (OSError, InputError) as error:
        cause = error.strerror if isinstance(error, OSError) else error.detail
        raise InvalidFile(f"the layout {quoted(str(path), 200)}: {cause}", "/layout") from None


def _check_vehicles(profiles: Mapping[str, Profile], layout: Layout) -> None:
    robots = [
        Vehicle(name, layout.nodes[0].id, type=profile.type, avoid=profile.avoid)
        for name, profile in profiles.items()
    ]
    DispatchCall(layout, robots)


def _tls_in(given: dict[str, Any]) -> ssl.SSLContext | None:
    authority, certificate, key = (
        given.pop(f"{each}_file", None) for each in ("ca", "cert", "key")
    )
    if not any([given.pop("tls", False), authority, certificate]):
        return None
    try:
        context = ssl.create_default_context(cafile=authority)
        if certificate:
            context.load_cert_chain(certificate, key)
    except OSError as error:
        detail = f"ca_file, cert_file or key_file cannot be used: {error.strerror}"
        raise InvalidFile(detail, "/tls") from None
    return context
