if vim.g.loaded_hunkwise then
  return
end
vim.g.loaded_hunkwise = true

if vim.fn.has("nvim-0.11") == 0 then
  vim.notify("Hunkwise needs Neovim 0.11 or later", vim.log.levels.WARN)
  return
end

vim.api.nvim_create_user_command("Hunkwise", function(call)
  require("hunkwise.commands").run(call)
end, {
  nargs = "*",
  count = true,
  addr = "lines", -- The count of a motion, or the lines of a note.
  desc = "Review diffs and wheels",
  complete = function(lead, line, column)
    return require("hunkwise.commands").complete(lead, line:sub(1, column))
  end,
})

local group = vim.api.nvim_create_augroup("hunkwise", {})

vim.api.nvim_create_autocmd("BufReadCmd", {
  group = group,
  pattern = "hunkwise://*",
  nested = true,
  callback = function(event)
    require("hunkwise.views").read(event.buf)
  end,
})

vim.api.nvim_create_autocmd("SessionLoadPost", {
  group = group,
  pattern = "hunkwise://*",
  callback = function()
    require("hunkwise.views").restore_soon()
  end,
})

vim.api.nvim_create_autocmd("StdinReadPost", {
  group = group,
  nested = true,
  callback = function()
    require("hunkwise.piped").on_read()
  end,
})

vim.api.nvim_create_autocmd("User", {
  group = group,
  pattern = "FugitivePager",
  nested = true,
  callback = function(event)
    require("hunkwise.fugitive").attach(event.buf)
  end,
})

---@param name string
---@param callback fun(client: vim.lsp.Client, event: table)
local function on_own_client(name, callback)
  vim.api.nvim_create_autocmd(name, {
    group = group,
    callback = function(event)
      local client = event.data and vim.lsp.get_client_by_id(event.data.client_id)
      if client and client.name == "hunkwise" then
        callback(client, event)
      end
    end,
  })
end

on_own_client("LspAttach", function(client, event)
  require("hunkwise.buffer").attach(client, event.buf)
end)
on_own_client("LspDetach", function(_, event)
  require("hunkwise.buffer").detach(event.buf)
end)
on_own_client("LspProgress", function(_, event)
  require("hunkwise.message").progress(event.data.params.value)
end)
