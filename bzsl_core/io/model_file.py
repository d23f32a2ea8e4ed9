from ..prediction.model_file import read_model as read_model
