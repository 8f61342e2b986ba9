vim.lsp.config('plimsoll', {
  cmd = { 'plimsoll', 'server' },
  filetypes = { 'yaml' },
  root_markers = { 'plimsoll.yaml', '.git' },
})
vim.lsp.enable('plimsoll')

-- Optional: findings at the ends of their lines, and a menu that inserts nothing until you choose.
vim.diagnostic.config({ virtual_text = true })
vim.o.completeopt = 'menuone,noselect,popup'
