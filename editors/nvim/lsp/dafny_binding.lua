-- For Neovim 0.11 or later. Put this file in `lsp/` on the runtime path, and call `vim.lsp.enable('dafny_binding')`.

---@type vim.lsp.Config
return {
  cmd = { 'dafny-binding', 'serve' },
  filetypes = { 'dafny' },
  root_markers = { 'dafny-binding.toml', 'dfyconfig.toml', '.git' },
  before_init = function(params, config)
    -- nvim-lspconfig calls the official server `dafny`. Where it is enabled, these errors are its to show.
    local official = vim.lsp.is_enabled and vim.lsp.is_enabled('dafny') or #vim.lsp.get_clients({ name = 'dafny' }) > 0
    local defaults = { showSyntaxErrors = not official, showVerificationErrors = not official }
    params.initializationOptions = vim.tbl_extend('force', defaults, config.init_options or {})
  end,
}
