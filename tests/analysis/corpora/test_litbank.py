from analysis.corpora.litbank import printed, read_split


def test_tokens_are_put_back_as_a_book_prints_them():
    sentences = [['"', "Do", "n't", ",", '"', "said", "Ada", "'s", "aunt", "."], ['"', "No", '"']]
    text, spans = printed(sentences, {(0, 0, 0, 4)})
    assert text == '"Don\'t," said Ada\'s aunt.\n\n"No"'
    assert [[text[start:end] for start, end in line] for line in spans] == sentences


def test_nothing_is_trained_on_a_test_excerpt_or_a_test_novel(shared):
    training, test = (
        {excerpt.name.split("_")[0] for excerpt in read_split(shared / "data/litbank", split)}
        for split in ("training", "test")
    )
    assert len(test) == 10
    assert not training & (test | {"1342", "2891", "5230", "541"})
