-- Drives a real Neovim with the shipped configuration: `make test-neovim`.

local root = vim.fs.dirname(vim.fs.dirname(vim.fs.dirname(vim.fs.abspath(arg[0]))))
local folder = vim.fn.tempname()
vim.fn.mkdir(folder, 'p')
vim.opt.runtimepath:append(root .. '/editors/nvim')
vim.o.swapfile = false

local function await(what, condition)
  assert(vim.wait(30000, condition, 20), 'timed out: ' .. what .. '\n' .. vim.inspect(vim.diagnostic.get()))
  io.stdout:write('ok  ', what, '\n')
end

local function shown(code)
  return vim.iter(vim.diagnostic.get(0)):find(function(diagnostic)
    return diagnostic.code == code
  end)
end

local function open(name, lines)
  vim.fn.writefile(lines, folder .. '/' .. name)
  vim.cmd.edit(vim.fn.fnameescape(folder .. '/' .. name))
end

local function stop()
  local client = vim.lsp.get_clients({ name = 'dafny_binding' })[1]
  client:stop()
  await('the server stops', function()
    return #vim.lsp.get_clients({ name = 'dafny_binding' }) == 0
  end)
end

vim.lsp.enable('dafny_binding')

-- Neovim counts columns in bytes, which the emoji puts to the test.
local lines = vim.fn.readfile(root .. '/tests/editors/max.dfy')
lines[8] = lines[8]:gsub('ensures', '/* 😀 */ ensures')
open('max.dfy', lines)
await('Dafny verifies the file, and it is called unbound', function()
  return shown('verified-but-unbound')
end)
local found = shown('verified-but-unbound')
assert(found.lnum == 7 and lines[8]:sub(found.col + 1, found.col + 7) == 'ensures', vim.inspect(found))

vim.lsp.codelens.enable(true)
await('a lens shows the surfaces', function()
  local first = vim.lsp.codelens.get({ bufnr = 0 })[1]
  return first and vim.startswith(first.lens.command.title, 'verified · unbound')
end)

vim.ui.select = function(items, _, choose)
  choose(items[1], 1)
end
vim.api.nvim_win_set_cursor(0, { found.lnum + 1, found.col })
vim.lsp.buf.code_action()
await('the first quick fix adds the clause', function()
  return vim.trim(vim.fn.getline(9)) == 'ensures IsMax(s, m)'
end)
await('the diagnostics clear', function()
  return #vim.diagnostic.get(0) == 0
end)

vim.api.nvim_buf_set_lines(0, -1, -1, false, { 'method Broken( {' })
await('alone, it shows syntax errors', function()
  return shown('syntax-error')
end)
vim.bo.modified = false
stop()

-- The official server need only be enabled. No file here has its file type, so it is never started.
vim.lsp.config('dafny', { cmd = { 'dafny', 'server' }, filetypes = { 'none' } })
vim.lsp.config('dafny_binding', { settings = { dafnyBinding = { verify = 'never' } } })
vim.cmd('%bwipeout')
vim.lsp.enable('dafny')
open('broken.dfy', { 'method M() returns (r: int) { }', 'method Broken( {' })
await('beside the official server, it shows its own findings', function()
  return shown('missing-ensures')
end)
assert(not shown('syntax-error'), 'a syntax error is repeated beside the official server')
stop()
