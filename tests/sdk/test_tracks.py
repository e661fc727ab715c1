"""Tracks through the client, against the real server. Queries are read in `tests/tracking/test_senders.py`."""

import pytest

from evalsvc_sdk import ApiError, Client, Track, TrackDetail


def test_create_change_list_and_delete(server):
    with Client(server.url, server.key("sdk-tracks")) as client:
        track = client.tracks.create("Support")
        uid, other = track["track_uid"], client.tracks.create("Sales")["track_uid"]
        changed = client.tracks.update(uid, active=False)
        detail = client.tracks.get(uid)

        assert (track["name"], track["active"]) == ("Support", True)
        assert changed == track | {"active": False}
        assert client.tracks.update(uid, name="Help") == changed | {"name": "Help"}
        assert (set(track), set(detail)) == (set(Track.__annotations__), set(TrackDetail.__annotations__))
        assert {each["track_uid"] for each in client.tracks.list(page_size=1)} == {uid, other}
        assert client.tracks.groups(uid, by="release", status="ok")["groups"] == []

        client.tracks.delete(uid)
        with pytest.raises(ApiError) as caught:
            client.tracks.get(uid)
        assert caught.value.status_code == 404
