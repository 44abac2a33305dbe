site_name: sklearn_textrep
site_description: Text representations for Chinese and English, as scikit-learn transformers
strict: true

theme:
  name: readthedocs
  highlightjs: false # It would load from a CDN.

extra_css: [site.css]

validation:
  omitted_files: warn
  unrecognized_links: warn
  anchors: warn

plugins:
  - search:
      lang: [en, ja] # There is none for Chinese, and English alone would drop Han.
      min_search_length: 1
  - mkdocstrings:
      handlers:
        python:
          options:
            docstring_style: numpy
            docstring_section_style: list
            inherited_members: true
            merge_init_into_class: true
            filters: ["!^_", "^__(call|getitem|contains)__$"]
            show_root_heading: true
            heading_level: 1
            show_root_full_path: false
            show_bases: false
            show_labels: false
            separate_signature: true
            extensions: [tools/api_pages.py]
            show_source: false

hooks:
  - tools/api_pages.py
  - tools/chinese_pages.py

nav:
  - index.md
  - Guide:
      - guide/1-start.md
      - guide/2-text-to-numbers.md
      - guide/3-chinese-words.md
      - guide/4-classifying.md
      - guide/5-keywords-and-topics.md
      - guide/6-search.md
      - guide/7-vectors-and-bert.md
  - 中文指南:
      - zh/1-start.md
      - zh/2-text-to-numbers.md
      - zh/3-chinese-words.md
      - zh/4-classifying.md
      - zh/5-keywords-and-topics.md
      - zh/6-search.md
      - zh/7-vectors-and-bert.md
  - Reference:
      - reference/choosing.md
      - reference/input.md
      - reference/vectorizers.md
      - reference/classifying.md
      - reference/few-labels.md
      - reference/tables.md
      - reference/tokenizer.md
      - reference/traditional-chinese.md
      - reference/new-words.md
      - reference/keywords.md
      - reference/topics.md
      - reference/search.md
      - reference/word-vectors.md
      - reference/contextual.md
      - reference/sequences.md
      - reference/language-model.md
      - reference/saving.md
      - reference/scaling.md
      - reference/dask.md
      - reference/from-scikit-learn.md
      - reference/from-jieba.md
      - reference/other-tools.md
      - reference/performance.md
  - Development:
      - architecture.md
      - contributing.md
