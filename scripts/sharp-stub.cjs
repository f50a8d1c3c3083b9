// @huggingface/transformers imports sharp for images, which Assay never reads. It only checks that the import is truthy.
module.exports = {};
