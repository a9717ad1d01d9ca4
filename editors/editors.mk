# The VS Code extension, and the tests in real editors. The Makefile includes this, and defines BIN and READY.
# All that these targets install or build goes into .tools/, apart from the extension itself, which goes into dist/.

EDITOR_TOOLS := $(abspath .tools)
REAL_EDITORS := $(EDITOR_TOOLS)/editors
VSIX := dist/dafny-binding.vsix

EXTENSION_FILES := $(wildcard editors/vscode/*.json editors/vscode/*.md editors/vscode/src/*.ts)
NPM_INSTALL := npm install --no-audit --no-fund --no-package-lock --ignore-scripts --loglevel=error

# code-server brings a Node.js of its own, which serves where the machine has none.
WITH_NODE := PATH="$$PATH:$(REAL_EDITORS)/bin"
NODE_READY := $(if $(shell command -v npm),,.tools/editors/.ready)

.PHONY: vsix editor-tools test-editors test-neovim test-vscode

vsix: $(VSIX)

editor-tools: .tools/editors/.ready .tools/browser/.ready $(VSIX)

test-editors: test-neovim test-vscode

test-neovim: $(READY) .tools/editors/.ready
	PATH="$(abspath $(BIN)):$$PATH" "$(REAL_EDITORS)/bin/nvim" --headless --clean -l tests/editors/neovim.lua

# The workbench has a home and a PATH of its own, so it is told where Dafny is.
test-vscode: $(READY) .tools/editors/.ready .tools/browser/.ready $(VSIX)
	NODE_PATH="$(EDITOR_TOOLS)/browser/node_modules" REAL_EDITORS="$(REAL_EDITORS)" \
	DAFNY="$$($(BIN)/python -c 'from dafny_binding.verifier import find_dafny; print(find_dafny().path)')" \
	VSIX="$(abspath $(VSIX))" SERVER="$(abspath $(BIN))/dafny-binding" \
	"$(REAL_EDITORS)/bin/node" --test-reporter=spec tests/editors/vscode.cjs

$(VSIX): $(EXTENSION_FILES) LICENSE .tools/vscode/.ready
	rm -rf .tools/vscode/src
	cp -R editors/vscode/*.json editors/vscode/*.md editors/vscode/src LICENSE .tools/vscode/
	cd .tools/vscode && $(WITH_NODE) npm run package
	mkdir -p $(@D)
	mv .tools/vscode/dafny-binding.vsix $@

.tools/vscode/.ready: editors/vscode/package.json | $(NODE_READY)
	mkdir -p $(@D)
	cp $< $(@D)/
	cd $(@D) && $(WITH_NODE) $(NPM_INSTALL)
	touch $@

.tools/browser/.ready: tests/editors/package.json | $(NODE_READY)
	mkdir -p $(@D)
	cp $< $(@D)/
	cd $(@D) && $(WITH_NODE) $(NPM_INSTALL)
	touch $@

.tools/editors/.ready:
	@command -v micromamba >/dev/null || { echo "micromamba is needed, to install Neovim and code-server." >&2; exit 2; }
	rm -rf "$(REAL_EDITORS)"
	micromamba create --yes --quiet --prefix "$(REAL_EDITORS)" -c conda-forge "nvim>=0.12" "code-server>=4.114"
	touch $@
