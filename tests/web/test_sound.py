"""Choosing what is heard, and links to a recording that has become part of another."""

import numpy as np

from ingest.models import Phase
from ingest.stages.speech import SPEECH
from library.models import Alias
from studio.synthetic_media import Audio, write_media
from studio.voices import say
from tests.bulletins import BAKERY, FERRY, ingested, work


def test_the_page_says_which_programme_is_heard_and_the_other_can_be_chosen(archive, client, tmp_path):
    channels = np.array([np.resize(say(*each), 80_000) for each in ((FERRY,), (BAKERY, "john"))])
    recording = ingested(write_media(tmp_path / "dual.wav", Audio(channels, "pcm_s16le")), phases=[Phase.READ])
    address, keys = f"/api/recordings/{recording.id}/analysis", [SPEECH.config_key(recording)]
    page = client.get(f"/r/{recording.id}/").text
    assert "Only the left channel is heard" in page and 'name="sound_mix" value="0.2"' in page
    for choice, heard in (({"sound_mix": ["0.2"]}, "0.2"), ({"sound_track": 0}, "0"), ({}, "0.1")):
        assert client.post(address, choice, "application/json").status_code == 202
        work(Phase.READ)
        assert [each["id"] for each in client.get(address).json()["sounds"] if each["heard"]] == [heard]
        keys.append(SPEECH.config_key(recording))
    assert keys[0] == keys[3] and keys[0] != keys[1] != keys[2] != keys[0]
    for wrong in ({"sound_mix": ["0.3"]}, {"sound_mix": ["0.1"], "sound_track": 0}):
        assert client.post(address, wrong, "application/json").status_code == 400


def test_a_link_into_a_later_part_leads_to_the_same_moment(bulletin, client):
    Alias.objects.create(id="0123456789abcdef", recording=bulletin, original=bulletin.original, start=8)
    assert client.get("/r/0123456789abcdef/?t=1.5&end=3").url == f"/r/{bulletin.id}/?t=9.5&end=11"
