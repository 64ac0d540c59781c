"""`models`: fetches and converts the models ahead of their first use, by using each once."""

from argparse import Namespace

import numpy as np

from analysis.pretrained import catalogue
from analysis.pretrained.bert import Bert
from analysis.pretrained.image import embed_image
from analysis.pretrained.seq2seq import Seq2Seq
from analysis.pretrained.store import models_folder
from analysis.pretrained.voice_encoder import voice_encoder
from analysis.speech.recognise import prepare
from newsreel.commands.progress import say
from newsreel.options import option


def models(arguments: Namespace) -> None:
    Bert(catalogue.EMBEDDER)
    Bert(catalogue.RERANKER)
    prepare(option("NEWSREEL_SPEECH_MODEL"))
    prepare(option("NEWSREEL_QUERY_MODEL"))
    voice_encoder()
    embed_image(np.zeros((8, 8, 3), np.uint8))
    Bert(catalogue.ENTITY_TAGGER)
    chosen = option("NEWSREEL_ABSTRACT_MODEL")
    abstract_writer = catalogue.Model(chosen) if chosen else catalogue.ABSTRACT_WRITER
    for writer in (catalogue.HEADLINE_WRITER, catalogue.TRANSLATOR, abstract_writer):
        Seq2Seq(writer)
    say(f"All models are in {models_folder()}")
