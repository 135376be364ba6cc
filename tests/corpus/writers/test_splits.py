import pytest

from iiifwr.corpus.writers import WriterPage
from iiifwr.corpus.writers.splits import for_testing, for_training, note_training
from iiifwr.errors import IiifwrError


def pages_of(writers, split="", name="p"):
    return [WriterPage(f"{name}{n}.png", writer, "", split, load=None) for writer in writers for n in range(2)]


def writers_of(pages):
    return "".join(sorted({page.writer for page in pages}))


def test_a_writer_with_a_test_page_is_never_trained_on():
    pages = pages_of("abc", "train") + pages_of("cde", "test", name="q")
    assert writers_of(for_training(pages)) == "ab"
    assert for_testing(pages) == pages[6:]


@pytest.mark.parametrize("seed", range(5))
def test_evaluation_gets_exactly_the_writers_that_a_model_was_kept_from(tmp_path, seed):
    pages = pages_of("abcdefghij")
    trained = for_training(pages, 0.6, seed)
    note_training(tmp_path, trained)
    tested = for_testing(pages, [tmp_path])
    assert (len(writers_of(trained)), len(writers_of(tested)), writers_of(trained + tested)) == (4, 6, "abcdefghij")


def test_a_model_is_not_evaluated_on_what_it_learnt_but_on_namesakes_in_another_set(tmp_path):
    note_training(tmp_path, pages_of("abc"))
    with pytest.raises(IiifwrError, match="--hold-out"):
        for_testing(pages_of("abc"), [tmp_path])
    assert writers_of(for_testing(pages_of("abc", name="other"), [tmp_path])) == "abc"
