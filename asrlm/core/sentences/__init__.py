"""Sentences as word ids: corpora, vocabularies, transcripts and contexts."""
