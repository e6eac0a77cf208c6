"""A vehicle on vda5050-sdk, which judges each order and carries it out by that library's rules."""

import asyncio
import json
import sys

from vda5050 import VehicleClient, VehicleConfig


async def main(port, manufacturer, serialNumber, position, **_):
    config = VehicleConfig(
        manufacturer=manufacturer,
        serial_number=serialNumber,
        broker_url=f"mqtt://127.0.0.1:{port}",
        state_interval=1,
        validate_messages=True,
    )
    async with VehicleClient(config) as client:
        client.on_order(lambda order: client.executor.run(order))
        client.update_position(x=position["x"], y=position["y"], theta=0, map_id=position["mapId"])
        client.mark_node_traversed(position["lastNodeId"], 0)
        await client.publish_state()
        await asyncio.Event().wait()


asyncio.run(main(**json.loads(sys.argv[1])))
