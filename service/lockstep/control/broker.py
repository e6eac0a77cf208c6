"""The connection to the MQTT broker: who has said what, and what is said to whom."""

from collections import Counter, deque
from collections.abc import Iterator
from typing import Any, NamedTuple
from urllib.parse import quote

import orjson
from paho.mqtt.client import Client, MQTTMessage
from paho.mqtt.enums import CallbackAPIVersion

from lockstep.control.configuration import Configuration
from lockstep.control.vda.envelopes import Address, header_for, prefixes_for
from lockstep.model.layouts import Json

_KEEPALIVE_SECONDS = 10
_MOST_WAITING = 100_000  # messages; past that the oldest are dropped, as the network might
_QUALITIES = {"state": 0, "connection": 1, "factsheet": 0}


class Topic(NamedTuple):
    kind: str
    """`state`, `connection`, `factsheet` or `grant`."""
    sender: str
    """A vehicle's name, or a zone's id."""
    prefix: str = ""


class Broker:
    def __init__(self, configuration: Configuration) -> None:
        self.trouble: str | None = "the broker has not been reached yet"
        self.connections = 0
        self._configuration = configuration
        self._topics = dict(self._subscriptions())
        self._inbox: deque[tuple[Topic, bytes]] = deque(maxlen=_MOST_WAITING)
        self._headers: Counter[tuple[str, str]] = Counter()
        self._client = client = Client(CallbackAPIVersion.VERSION2)
        client.on_connect = self._on_connect
        client.on_connect_fail = self._on_connect_fail
        client.on_disconnect = self._on_disconnect
        client.on_message = self._on_message
        client.reconnect_delay_set(max_delay=2)
        if configuration.username:
            client.username_pw_set(configuration.username, configuration.password)
        if configuration.tls:
            client.tls_set_context(configuration.tls)

    def prefixes_of(self, name: str) -> list[str]:
        configuration = self._configuration
        return prefixes_for(configuration.vehicles[name].prefix or configuration.prefix)

    def _subscriptions(self) -> Iterator[tuple[str, Topic]]:
        for name in self._configuration.vehicles:
            for prefix in self.prefixes_of(name):
                for kind in _QUALITIES:
                    yield f"{prefix}/{name}/{kind}", Topic(kind, name, prefix)
        for zone in self._configuration.layout.zones:
            if zone.permit_seconds is not None:
                yield self._zone_topic(zone.id, "grant"), Topic("grant", zone.id)

    def _zone_topic(self, zone: str, kind: str) -> str:
        return f"{self._configuration.zone_prefix}/{quote(zone, safe='')}/{kind}"

    def start(self) -> None:
        configuration = self._configuration
        self._client.connect_async(configuration.broker, configuration.port, _KEEPALIVE_SECONDS)
        self._client.loop_start()

    def _on_connect(self, client: Client, _data: Any, _flags: Any, reason: Any, _: Any) -> None:
        if reason.is_failure:
            self.trouble = f"the broker refuses the connection: {reason}"
            return
        for name, topic in self._topics.items():
            client.subscribe(name, _QUALITIES.get(topic.kind, 0))
        self.connections += 1
        self.trouble = None

    def _on_connect_fail(self, *_: Any) -> None:
        cause = ", or its certificate is not trusted" if self._configuration.tls else ""
        self.trouble = f"the broker cannot be reached{cause}"

    def _on_disconnect(self, *_: Any) -> None:
        self.trouble = self.trouble or "the broker cannot be reached"

    def _on_message(self, _client: Client, _data: Any, message: MQTTMessage) -> None:
        topic = self._topics.get(message.topic)
        # The broker may have kept a state or a grant for any length of time.
        if topic and not (message.retain and topic.kind in ("state", "grant")):
            self._inbox.append((topic, bytes(message.payload)))

    def received(self) -> list[tuple[Topic, bytes]]:
        return [self._inbox.popleft() for _ in range(len(self._inbox))]

    def tell_vehicle(self, name: str, address: Address, kind: str, message: Json) -> None:
        header = header_for(name, address.version, self._headers[name, kind])
        self._headers[name, kind] += 1
        self._client.publish(f"{address.prefix}/{name}/{kind}", orjson.dumps({**header, **message}))

    def tell_zone(self, zone: str, message: Json) -> None:
        self._client.publish(self._zone_topic(zone, "ask"), orjson.dumps(message), retain=True)
