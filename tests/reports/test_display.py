"""What the methods say of the views, their marks and their size."""


def methods(lab, slug):
    lab.work()
    return lab.get(f"/studies/{slug}/report")["methods"]


def test_an_invited_observers_display_is_not_called_their_own(lab):
    slug = lab.study(pictures=[lab.upload(size=32)])
    assert "on their own, uncalibrated sRGB displays" in methods(lab, slug)
    key = lab.post(f"/studies/{slug}/invitations", {})["key"]
    lab.post(f"/studies/{slug}/participants", {"consent": True, "invitation": key})
    assert "in a web browser, on uncalibrated sRGB displays" in methods(lab, slug)


def test_sizes_come_from_what_was_recorded(lab):
    slug = lab.study(pictures=[lab.upload(size=32)], pixel_mm=0.8, trials_per_block=3)
    guest = lab.join(slug)
    for level, (scale, closeup, ratio) in enumerate([(4, 18, 1), (8, 36, 2), (6, 27, 3)]):
        display = {"scale": scale, "closeup_scale": closeup, "pixel_ratio": ratio, "pixel_mm": 0.8}
        guest.guess(level, display=display)
    guest.guess(3)
    text = methods(lab, slug)
    assert "a close-up centred on the target" in text
    assert "the target lay inside a ring" in text
    assert "to size the whole picture’s pixels to about 0.8 mm" in text
    assert (
        "a median of 4 CSS pixels (range 2 to 4), or 0.8 mm, in the whole picture, and a median "
        "of 18 CSS pixels (range 9 to 18), or 3.6 mm, in the close-up."
    ) in text


def test_one_view_has_its_own_marks_and_no_size_is_made_up(lab):
    design = {"closeup": False, "conditions": [{"game": "uncovering"}]}
    slug = lab.study(pictures=[lab.upload(size=32)], **design)
    guest = lab.join(slug)
    guest.guess(0)
    assert "CSS pixels" not in methods(lab, slug)
    guest.guess(1, display={"scale": 5, "pixel_ratio": 2})
    text = methods(lab, slug)
    assert "with no close-up" in text
    assert "only arrowheads outside the picture and a caret below the target remained" in text
    assert "side was 2.5 CSS pixels in the whole picture." in text
