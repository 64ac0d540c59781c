"""Every kind of edit, made through the API. Release 0.1.0 made `edited-archive-1` with this, so leave it as it is."""

VIDEO = "KXYZ_20160101_180000_News.mp4"
CAPTIONS = "late.srt"


def edit_everything(call):
    """`call(method, path, body)` sends a request to the API, and returns its answer."""
    listed = call("GET", "/recordings", None)["recordings"]
    video, captions = (next(each["id"] for each in listed if each["name"] == name) for name in (VIDEO, CAPTIONS))
    article = next(each["id"] for each in listed if each["title"] == "Rates rise")

    def post(recording, action, **body):
        return call("POST", f"/recordings/{recording}/{action}", body)

    def read(recording):
        return call("GET", f"/recordings/{recording}", None)

    def word(recording, text):
        return next(each for each in read(recording)["words"] if each["text"] == text)

    def stretch(recording, first, last):
        return {"start": word(recording, first)["start"], "end": word(recording, last)["end"]}

    def story(recording, text):
        return [each for each in read(recording)["stories"] if each["start"] <= word(recording, text)["start"]][-1]

    post(video, "words", **stretch(video, "furniture", "furniture"), was="furniture", value="carpet")
    post(video, "split", start=word(video, "Investigators")["start"])
    post(video, "title", start=story(video, "Investigators")["start"], was="", value="Heater blamed for blaze")
    post(video, "kind", start=story(video, "Investigators")["start"], was="news", value="other")
    speaker = [each for each in read(video)["turns"] if each["start"] <= word(video, "Reserve")["start"]][-1]
    post(video, "speakers", was=speaker["speaker"], value="Ida Lund")
    post(video, "turns", **stretch(video, "Higher", "expensive."), value="Omar Reyes")
    post(video, "details", field="shelf", was="", value="T/17")
    post(video, "notes", at=word(video, "firefighters.")["start"], text="Ask the fire chief", tags=["follow up"])
    call("POST", "/clips", {"recording_id": video, "collection": "Fires", **stretch(video, "destroyed", "warehouse")})

    post(captions, "merge", start=story(captions, "Tomorrow")["start"])
    regretted = post(captions, "words", **stretch(captions, "cloudy", "cloudy"), was="cloudy", value="snowy")
    call("POST", f"/edits/{regretted['batch']}/undo", None)
    call("POST", "/replacements", {"was": "Portland", "value": "Portsmouth"})

    post(article, "notes", at=4, text="Check the figure")
    post(article, "details", field="date", was="2016-03-09", value="2016-03-10")
    call("PUT", "/lists/synonyms", {"was": "", "value": "blaze, fire"})
    call("POST", f"/recordings/{article}/abstract?t=0", None)
