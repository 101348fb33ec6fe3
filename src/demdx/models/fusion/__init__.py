"""The fusion of Qiu et al.: CatBoost on the tables and the CNN's scores."""
