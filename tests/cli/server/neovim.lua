-- Types into a second, embedded Neovim, which has the configuration in the first argument and runs its own main loop.

local command = { vim.v.progpath, '--embed', '--headless', '--clean', '-n', '-u', arg[1] }
local editor = vim.fn.jobstart(command, { rpc = true })

local function type_keys(keys)
  vim.rpcrequest(editor, 'nvim_input', keys)
end

local function evaluate(expression)
  return vim.rpcrequest(editor, 'nvim_exec_lua', 'return ' .. expression, {})
end

local function expect(what, expression, wanted)
  local function is_there()
    return vim.deep_equal(evaluate(expression), wanted)
  end
  if not vim.wait(60000, is_there, 20) then
    error(('%s: wanted %s, got %s'):format(what, vim.inspect(wanted), vim.inspect(evaluate(expression))))
  end
  io.stdout:write('ok: ', what, '\n')
end

local line = 'vim.trim(vim.api.nvim_get_current_line())'
local findings = [[vim.tbl_map(function(it)
  return it.code .. ' ' .. vim.api.nvim_buf_get_text(0, it.lnum, it.col, it.end_lnum, it.end_col, {})[1]
end, vim.diagnostic.get(0, { severity = { min = 'WARN' } }))]]

-- Stands for the user, who takes the first entry of the menu of actions.
evaluate('rawset(vim.ui, "select", function(items, _, choose) choose(items[1], 1) end) and nil')

type_keys(':edit jobs/widgets/widgets.yaml<CR>')
expect('the server attaches', '#vim.lsp.get_clients({ bufnr = 0, name = "plimsoll" })', 1)

type_keys('/base_ref: main<CR>Cpath_alias: é😀, base_rev: main}<Esc>')
expect('a finding appears', findings, { 'invalid-extra-ref base_rev' })

type_keys('gra')
expect('a code action fixes it', ('{ %s, %s }'):format(line, findings), {
  '- {org: acme, repo: widgets, path_alias: é😀, base_ref: main}',
  {},
})

type_keys('gg/preset-go-cache<CR>opreset-reg<C-x><C-o>')
expect('the menu offers a preset', 'vim.tbl_map(function(it) return it.abbr end, vim.fn.complete_info().items)', {
  'preset-registry-push: "true"',
})
type_keys('<C-n><C-y><Esc>')
expect('the preset completes', line, 'preset-registry-push: "true"')

type_keys(':write<CR>^<C-]>')
expect('its definition opens', ('{ vim.fn.expand("%%:t"), %s }'):format(line), {
  'presets.yaml',
  'preset-registry-push: "true"',
})

vim.rpcnotify(editor, 'nvim_command', 'qall!')
vim.fn.jobwait({ editor }, 5000)
