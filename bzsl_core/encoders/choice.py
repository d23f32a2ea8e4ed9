"""The pretrained models that bzsl suggests, and the kinds of model that it is known to read."""

SENTENCE_MODEL = "sentence-transformers/all-MiniLM-L6-v2"
PHOTO_MODEL = "facebook/dinov2-small"
PHOTO_AND_TEXT_MODEL = "google/siglip-base-patch16-224"

#: Hub names to offer for each kind of example.
SUGGESTED = {
    "photo": (PHOTO_MODEL, PHOTO_AND_TEXT_MODEL, "facebook/dinov2-base", "microsoft/resnet-50"),
    "photo and text": (PHOTO_AND_TEXT_MODEL, "google/siglip2-base-patch16-224"),
    "text": (
        SENTENCE_MODEL,
        "sentence-transformers/all-mpnet-base-v2",
        "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    ),
}

# The `model_type` in config.json of each kind that the tests check against its library. Others may
# load, and give nonsense: SegFormer and I-JEPA have no class token, and ViT-MAE masks at random.
PHOTO_TYPES = (
    *("beit", "deit", "dinov2", "dinov2_with_registers", "swin", "swinv2", "vit", "vit_msn"),
    *("bit", "convnext", "convnextv2", "efficientnet", "mobilenet_v2", "regnet", "resnet"),
)
PHOTO_AND_TEXT_TYPES = ("clip", "siglip", "siglip2")
TEXT_TYPES = (
    *("albert", "bert", "camembert", "deberta", "deberta-v2", "distilbert", "electra"),
    *("modernbert", "mpnet", "roberta", "t5", "xlm-roberta"),
)


def default_encoder(kind: str, classes_are_words: bool) -> str:
    """The hub name of the encoder for examples of this kind, "photo" or "text".

    Where names or descriptions are all that is known of the classes, only a model that puts
    photos and words in one space can tell what an unseen class looks like.
    """
    if kind == "text":
        return SENTENCE_MODEL
    return PHOTO_AND_TEXT_MODEL if classes_are_words else PHOTO_MODEL
