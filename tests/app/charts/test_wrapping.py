from riskbench_app.charts.text import SMALL


def test_a_joined_name_breaks_where_a_word_starts(qapp):
    room = SMALL.width("AttachmentProbabil")
    assert SMALL.wrapped("AttachmentProbability", room) == ["Attachment", "Probability"]
